kernel_sources += files(
  'egress.cpp',
  'network.cpp',
  'overview.cpp',
  'path.cpp',
  'policy.cpp',
  'rule_index.cpp',
  'sandbox.cpp',
  'tools.cpp',
)
