kernel_sources += files(
  'call.cpp',
  'claude_code.cpp',
  'definition.cpp',
  'file_call.cpp',
  'floors.cpp',
  'output.cpp',
  'unapproved.cpp',
)
