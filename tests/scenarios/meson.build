test(
  'scenarios',
  executable(
    'scenario-tests',
    'commands.cpp',
    'scenarios_test.cpp',
    'stage.cpp',
    'trace.cpp',
    dependencies: [test_dep, schemas_dep, cxx.find_library('capnpc')],
    override_options: test_options,
  ),
  workdir: test_root,
)
