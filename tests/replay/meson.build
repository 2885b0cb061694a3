test(
  'replay',
  executable(
    'replay-tests',
    'verify_test.cpp',
    dependencies: [test_dep, boost_json_dep, replay_dep],
    override_options: test_options,
  ),
  workdir: test_root,
  timeout: 180,
)
