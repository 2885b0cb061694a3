catch_dep = dependency('catch2', include_type: 'system')

# What every test program links.
test_dep = declare_dependency(
  link_with: static_library(
    'test-main',
    'support/main.cpp',
    dependencies: catch_dep,
    include_directories: root,
    override_options: ['optimization=0'],
  ),
  dependencies: [catch_dep, kernel_dep],
)

# Test code gains nothing from the optimiser, and takes far longer to build with it.
test_options = ['optimization=0']

# One program for each folder. Tests run with the repository as their working directory.
test_root = meson.project_source_root()
subdir('scenarios')
subdir('actors')
subdir('simulation')
subdir('api')

test(
  'sandbox',
  executable(
    'sandbox-tests',
    'sandbox/environment_test.cpp',
    'sandbox/mount_plan_test.cpp',
    'sandbox/namespaces_test.cpp',
    'sandbox/providers_test.cpp',
    dependencies: [test_dep, sandbox_dep],
    override_options: test_options + ['unity=on', 'unity_size=32'],
  ),
  workdir: test_root,
)

kernel_tests = files(
  'kernel/action_test.cpp',
  'kernel/address_test.cpp',
  'kernel/boxed_test.cpp',
  'kernel/browser_test.cpp',
  'kernel/content_test.cpp',
  'kernel/canary_test.cpp',
  'kernel/egress_test.cpp',
  'kernel/json_view_test.cpp',
  'kernel/learn_test.cpp',
  'kernel/login_test.cpp',
  'kernel/tool_test.cpp',
  'kernel/policy_test.cpp',
  'kernel/request_test.cpp',
  'kernel/safe_path_test.cpp',
  'kernel/starter_test.cpp',
  'kernel/secret_test.cpp',
  'kernel/text_test.cpp',
)
test(
  'kernel',
  executable('kernel-tests', kernel_tests, dependencies: [test_dep, suffix_dep], override_options: test_options),
  workdir: test_root,
)
subdir('store')
subdir('replay')
subdir('http')
subdir('fuzz')
