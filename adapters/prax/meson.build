# `tipstaff doctor` reads the settings too, and must not link the rest.
prax_options_dep = declare_dependency(
  link_with: static_library('prax_options', 'options.cpp', dependencies: kernel_dep),
)

prax_libraries = [
  actors_dep,
  boost_json_dep,
  capabilities_dep,
  dependency('libarchive', include_type: 'system'),
  prax_options_dep,
  web_dep,
]
prax_dep = declare_dependency(
  link_with: static_library(
    'prax',
    'approval_routes.cpp',
    'body.cpp',
    'browser_routes.cpp',
    'command_routes.cpp',
    'file_routes.cpp',
    'forwarded_routes.cpp',
    'gate_routes.cpp',
    'held_sessions.cpp',
    'listener.cpp',
    'own_routes.cpp',
    'own_views.cpp',
    'repack.cpp',
    'response.cpp',
    'route.cpp',
    'router.cpp',
    'sandbox_access.cpp',
    'tickets.cpp',
    dependencies: prax_libraries,
    # These files are small and include the same headers.
    override_options: ['unity=on', 'unity_size=32'],
  ),
  dependencies: prax_libraries,
)
