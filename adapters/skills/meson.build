skill_files_dep = declare_dependency(
  link_with: static_library(
    'skill-files',
    'acceptances.cpp',
    'folders.cpp',
    'recheck.cpp',
    'repository.cpp',
    dependencies: os_dep,
    override_options: ['unity=on', 'unity_size=32'],
  ),
  dependencies: os_dep,
)
