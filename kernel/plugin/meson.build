kernel_sources += files('lock.cpp', 'manifest.cpp', 'worker.cpp')
