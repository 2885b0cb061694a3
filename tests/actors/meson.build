test(
  'actors',
  executable(
    'actor-tests',
    'runtime_test.cpp',
    'slow_disk_test.cpp',
    dependencies: [test_dep, actors_dep],
    override_options: test_options,
  ),
  workdir: test_root,
)
