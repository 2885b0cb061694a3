kernel_sources += files('exec.cpp')
