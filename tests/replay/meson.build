test(
  'replay',
  executable(
    'replay-tests',
    'archive_test.cpp',
    'bundle_test.cpp',
    'large_state_test.cpp',
    'retention_test.cpp',
    'review_test.cpp',
    'snapshot_test.cpp',
    'verify_test.cpp',
    'what_if_test.cpp',
    dependencies: [test_dep, boost_json_dep, replay_dep],
    override_options: test_options,
  ),
  workdir: test_root,
  timeout: 180,
)
