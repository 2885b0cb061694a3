# Apart from the rest of the kernel, because only `tipstaff policy import` needs it.
import_dep = declare_dependency(
  link_with: static_library(
    'import',
    'import.cpp',
    'prax.cpp',
    'reading.cpp',
    'sandbox_runtime.cpp',
    dependencies: kernel_dep,
    # These files are small and include the same headers.
    override_options: ['unity=on', 'unity_size=32'],
  ),
  dependencies: kernel_dep,
)
