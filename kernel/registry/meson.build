kernel_sources += files('registry.cpp')
