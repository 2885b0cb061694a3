# Each folder adds its sources, and the pure libraries that it needs.
kernel_sources = []
kernel_libraries = [values_dep, fmt_dep, crypto_dep]

subdir('base')
subdir('text')
subdir('net')
subdir('action')
subdir('policy')
subdir('tool')
subdir('browser')
subdir('content')
subdir('plugin')
subdir('secret')
subdir('skill')
subdir('crypto')
subdir('merkle')
subdir('machine')
subdir('registry')
subdir('gate')
subdir('approval')
subdir('lease')
subdir('hold')
subdir('exec')

kernel_dep = declare_dependency(
  link_with: static_library('kernel', kernel_sources, dependencies: kernel_libraries),
  dependencies: kernel_libraries,
)

subdir('render')
subdir('suffix')
subdir('scan')

skill_libraries = [scan_dep, dependency('yaml-cpp', include_type: 'system')]
skill_dep = declare_dependency(
  link_with: static_library(
    'skill',
    skill_sources,
    dependencies: skill_libraries,
    override_options: ['unity=on', 'unity_size=32'],
  ),
  dependencies: skill_libraries,
)
subdir('import')
