net_dep = declare_dependency(
  link_with: static_library('net', 'loop.cpp', dependencies: [os_dep, boost_dep, threads_dep]),
  dependencies: [os_dep, boost_dep, threads_dep],
)
