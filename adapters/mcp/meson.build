mcp_dep = declare_dependency(
  link_with: static_library(
    'mcp',
    'calls.cpp',
    'catalogue.cpp',
    'gateway.cpp',
    'lines.cpp',
    'message.cpp',
    'results.cpp',
    'serve.cpp',
    'server_process.cpp',
    dependencies: os_dep,
    override_options: ['unity=on', 'unity_size=32'],
  ),
  dependencies: os_dep,
)

# Apart, so that `tipstaff` does not load curl.
mcp_relay_sources = files('http_exchange.cpp', 'http_headers.cpp', 'http_relay.cpp')
mcp_relay_libraries = [mcp_dep, dependency('libcurl', version: '>=7.85', include_type: 'system')]
