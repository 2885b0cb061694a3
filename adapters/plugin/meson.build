plugin_dep = declare_dependency(
  link_with: static_library(
    'plugin',
    'store.cpp',
    dependencies: [os_dep, kernel_dep],
  ),
  dependencies: [os_dep, kernel_dep],
)
