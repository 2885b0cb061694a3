screen_dep = declare_dependency(
  link_with: static_library('screen', 'classifier.cpp', dependencies: [net_dep, kernel_dep]),
  dependencies: [net_dep, kernel_dep],
)
