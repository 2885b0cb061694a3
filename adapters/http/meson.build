# Apart, so that the command can check the settings without linking the proxy.
parent_dep = declare_dependency(
  link_with: static_library('http-parent', 'parent.cpp', dependencies: kernel_dep),
  dependencies: kernel_dep,
)

http_sources = files(
  'attempt.cpp',
  'body_decoder.cpp',
  'caller.cpp',
  'canary_filter.cpp',
  'coding.cpp',
  'conversation.cpp',
  'dns.cpp',
  'doorkeeper.cpp',
  'exchange.cpp',
  'forwarding.cpp',
  'head_parser.cpp',
  'inflow.cpp',
  'inspection.cpp',
  'issuer.cpp',
  'keyring.cpp',
  'login_swap.cpp',
  'message.cpp',
  'name_server.cpp',
  'opening.cpp',
  'origin.cpp',
  'pipeline.cpp',
  'proxy.cpp',
  'rejection.cpp',
  'relay.cpp',
  'scrubbing.cpp',
  'secret_filter.cpp',
  'secret_places.cpp',
  'secret_use.cpp',
  'socks.cpp',
  'station.cpp',
  'transfer.cpp',
  'tunnel.cpp',
)
http_libraries = [net_dep, actors_dep, parent_dep, suffix_dep]
http_dep = declare_dependency(
  link_with: static_library('http', http_sources, dependencies: http_libraries),
  dependencies: http_libraries,
)
