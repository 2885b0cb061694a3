kernel_sources += files(
  'gate.cpp',
  'judge.cpp',
  'policies.cpp',
  'questions.cpp',
  'sessions.cpp',
  'taint.cpp',
  'work.cpp',
)
