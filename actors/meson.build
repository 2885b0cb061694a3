# CAF has no pkg-config file. Only this library sees it, so an upgrade touches one folder.
caf_dep = cxx.find_library('caf_core', has_headers: 'caf/all.hpp')

actors_dep = declare_dependency(
  link_with: static_library(
    'actors',
    'audience.cpp',
    'group_commit.cpp',
    'journal.cpp',
    'persistent.cpp',
    'runtime.cpp',
    'scheduler.cpp',
    'sleepers.cpp',
    dependencies: [kernel_dep, caf_dep, spdlog_dep, threads_dep],
  ),
  dependencies: [kernel_dep, spdlog_dep],
)

subdir('capabilities')
