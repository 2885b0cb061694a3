kernel_sources += files('call.cpp', 'floors.cpp')
