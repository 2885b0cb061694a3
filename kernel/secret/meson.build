kernel_sources += files(
  'binding.cpp',
  'login.cpp',
  'login_body.cpp',
  'placeholder.cpp',
  'range.cpp',
  'replacer.cpp',
  'scrubber.cpp',
  'tickets.cpp',
)
