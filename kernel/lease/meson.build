kernel_sources += files('lease.cpp')
