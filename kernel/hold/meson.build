kernel_sources += files('hold.cpp')
