os_dep = declare_dependency(
  link_with: static_library(
    'os',
    'beneath.cpp',
    'files.cpp',
    'home.cpp',
    'sanitizer.cpp',
    'signals.cpp',
    'spawn.cpp',
    'terminal.cpp',
    dependencies: kernel_dep,
  ),
  dependencies: kernel_dep,
)
