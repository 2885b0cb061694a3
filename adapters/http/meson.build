http_sources = files(
  'attempt.cpp',
  'body_decoder.cpp',
  'caller.cpp',
  'conversation.cpp',
  'exchange.cpp',
  'head_parser.cpp',
  'inflow.cpp',
  'inspection.cpp',
  'issuer.cpp',
  'message.cpp',
  'origin.cpp',
  'pipeline.cpp',
  'proxy.cpp',
  'rejection.cpp',
  'station.cpp',
  'transfer.cpp',
)
http_libraries = [net_dep, actors_dep]
http_dep = declare_dependency(
  link_with: static_library('http', http_sources, dependencies: http_libraries),
  dependencies: http_libraries,
)
