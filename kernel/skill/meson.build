kernel_sources += files('folder.cpp', 'install.cpp', 'terms.cpp')

# Screening is a library of its own, so that only the programs that screen load RE2 and yaml-cpp.
skill_sources = files(
  'document.cpp',
  'examination.cpp',
  'flows.cpp',
  'front_matter.cpp',
  'manifest.cpp',
  'phrases.cpp',
  'screen.cpp',
  'stance.cpp',
  'undeclared.cpp',
)
