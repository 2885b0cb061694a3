kernel_sources += files(
  'canary.cpp',
  'canary_search.cpp',
  'classifier.cpp',
  'compression.cpp',
  'escapes.cpp',
  'inbound.cpp',
  'notice.cpp',
  'outflow.cpp',
  'websocket.cpp',
)
kernel_libraries += dependency('zlib')
