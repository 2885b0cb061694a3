# For the daemon alone: `tipstaff` would start slower with these libraries.
sandbox_files_libraries = [
  daemon_sandboxes_dep,
  dependency('libarchive', include_type: 'system'),
  dependency('re2', include_type: 'system'),
]

sandbox_files_dep = declare_dependency(
  link_with: static_library(
    'sandbox-files',
    'admission.cpp',
    'archive.cpp',
    'file_system.cpp',
    'grep.cpp',
    'sweep.cpp',
    'tool_root.cpp',
    'tools.cpp',
    'walk.cpp',
    'watcher.cpp',
    dependencies: sandbox_files_libraries,
    override_options: ['unity=on', 'unity_size=32'],
  ),
  dependencies: sandbox_files_libraries,
)
