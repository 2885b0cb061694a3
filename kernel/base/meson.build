kernel_sources += files('sha256.cpp')
