# Apart from the rest of the kernel, because it walks the schemas and so links Cap'n Proto.
render_dep = declare_dependency(
  link_with: static_library(
    'render',
    'json.cpp',
    'line.cpp',
    dependencies: [kernel_dep, schemas_dep],
  ),
  dependencies: [kernel_dep, schemas_dep],
)
