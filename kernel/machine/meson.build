kernel_sources += files('history.cpp', 'step.cpp', 'world.cpp')
