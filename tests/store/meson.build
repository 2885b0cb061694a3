test(
  'store',
  executable(
    'store-tests',
    'crypto_test.cpp',
    'kept_test.cpp',
    'frames_test.cpp',
    'log_test.cpp',
    'merkle_test.cpp',
    'render_test.cpp',
    dependencies: [test_dep, boost_json_dep, render_dep, store_dep],
    override_options: test_options,
  ),
  workdir: test_root,
  timeout: 180,
)
