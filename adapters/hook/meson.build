hook_dep = declare_dependency(
  link_with: static_library(
    'hook',
    'claude_code.cpp',
    'claude_settings.cpp',
    dependencies: os_dep,
    override_options: ['unity=on'],
  ),
  dependencies: os_dep,
)
