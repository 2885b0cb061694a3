# Unlike the other tests it is optimised. Where the build is not, it takes fewer steps and leaves
# out the search for planted faults, which would take many minutes.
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
  args: is_optimised ? [] : ['~each planted fault*'],
  env: is_optimised ? {} : {'TIPSTAFF_STEPS': '20000'},
  workdir: test_root,
)
