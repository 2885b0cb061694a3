kernel_sources += files('terms.cpp')
