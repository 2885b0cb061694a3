kernel_sources += files('canary.cpp', 'inbound.cpp')
