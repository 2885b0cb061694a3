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

# The one HTTP server. Apart, so that only those who serve wait for Beast's parser to compile.
web_libraries = [net_dep, render_dep]
web_dep = declare_dependency(
  link_with: static_library('web', 'web.cpp', dependencies: web_libraries),
  dependencies: web_libraries,
)
