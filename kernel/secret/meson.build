kernel_sources += files(
  'binding.cpp',
  'placeholder.cpp',
  'range.cpp',
  'replacer.cpp',
  'scrubber.cpp',
)
