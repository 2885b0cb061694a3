# Apart from the rest of the kernel, so that only the daemon loads the Public Suffix List.
suffix_libraries = [kernel_dep, dependency('libpsl', include_type: 'system')]
suffix_dep = declare_dependency(
  link_with: static_library('suffix', 'domain.cpp', dependencies: suffix_libraries),
  dependencies: suffix_libraries,
)
