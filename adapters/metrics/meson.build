metrics_libraries = [actors_dep, capabilities_dep, web_dep]
metrics_dep = declare_dependency(
  link_with: static_library(
    'metrics',
    'activity.cpp',
    'exposition.cpp',
    'footprint.cpp',
    'monitor.cpp',
    'timed_log.cpp',
    dependencies: metrics_libraries,
  ),
  dependencies: metrics_libraries,
)
