test(
  'api',
  executable(
    'api-tests',
    'confinement_test.cpp',
    'daemon.cpp',
    'holding_test.cpp',
    'person_lock_test.cpp',
    'sandbox_test.cpp',
    'secrets_test.cpp',
    'tool_gate_test.cpp',
    dependencies: [test_dep, actors_dep, net_dep, rpc_server_dep, sandbox_files_dep, store_dep],
    override_options: test_options + ['unity=on', 'unity_size=32'],
  ),
  workdir: test_root,
)
