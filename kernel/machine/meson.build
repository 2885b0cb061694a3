kernel_sources += files('history.cpp', 'step.cpp', 'subjects.cpp', 'world.cpp')
