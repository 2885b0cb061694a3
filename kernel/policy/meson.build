kernel_sources += files(
  'draft.cpp',
  'egress.cpp',
  'learn.cpp',
  'network.cpp',
  'overview.cpp',
  'path.cpp',
  'policy.cpp',
  'rule_index.cpp',
  'sandbox.cpp',
  'sightings.cpp',
  'starter.cpp',
  'tools.cpp',
)
