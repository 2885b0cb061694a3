test(
  'http',
  executable(
    'http-tests',
    'exchange_test.cpp',
    'framing_test.cpp',
    'issuer_test.cpp',
    'parent_test.cpp',
    'resolver_test.cpp',
    'rig.cpp',
    'token_test.cpp',
    'tunnel_test.cpp',
    'wire_test.cpp',
    dependencies: [test_dep, http_dep],
    override_options: test_options,
  ),
  workdir: test_root,
)
