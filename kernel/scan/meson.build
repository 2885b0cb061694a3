# Apart from the rest of the kernel, so that only the programs that scan load RE2.
scan_libraries = [kernel_dep, dependency('re2', include_type: 'system')]
scan_dep = declare_dependency(
  link_with: static_library(
    'scan',
    'folding.cpp',
    'hits.cpp',
    'injection.cpp',
    'patterns.cpp',
    'sensitive.cpp',
    dependencies: scan_libraries,
    override_options: ['unity=on', 'unity_size=32'],
  ),
  dependencies: scan_libraries,
)
