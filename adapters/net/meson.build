net_libraries = [os_dep, boost_dep, ssl_dep, spdlog_dep, threads_dep]
net_sources = files(
  'loop.cpp',
  'pipe.cpp',
  'resolver.cpp',
  'socket.cpp',
  'stream.cpp',
  'tls_layer.cpp',
  'wait.cpp',
)
net_dep = declare_dependency(
  link_with: static_library('net', net_sources, dependencies: net_libraries),
  dependencies: net_libraries,
)
