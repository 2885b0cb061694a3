# There is no CAF here: the capabilities see only actors/runtime.hpp.
capabilities_dep = declare_dependency(
  link_with: static_library(
    'capabilities',
    'agent.cpp',
    'auditor.cpp',
    'bearer.cpp',
    'consent.cpp',
    'door.cpp',
    'exec.cpp',
    'launch.cpp',
    'lookup.cpp',
    'news.cpp',
    'person.cpp',
    'renewal.cpp',
    'session.cpp',
    'token.cpp',
    dependencies: kernel_dep,
    # These files are small and include the same headers.
    override_options: ['unity=on', 'unity_size=32'],
  ),
  dependencies: kernel_dep,
)
