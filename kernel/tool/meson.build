kernel_sources += files('call.cpp', 'definition.cpp', 'floors.cpp')
