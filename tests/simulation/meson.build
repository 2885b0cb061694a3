# Unlike the other tests it is optimised, and it takes fewer steps where the build is not.
is_optimised = get_option('optimization') not in ['0', 'g', 'plain']
test(
  'simulation',
  executable(
    'simulation-tests',
    'catalogue.cpp',
    'checker.cpp',
    'daemon.cpp',
    'faults.cpp',
    'run.cpp',
    'simulation_test.cpp',
    'workload.cpp',
    dependencies: [test_dep, actors_dep, schemas_dep],
  ),
  env: is_optimised ? {} : {'TIPSTAFF_STEPS': '20000'},
  workdir: test_root,
)
