kernel_sources += files('call.cpp', 'definition.cpp', 'file_call.cpp', 'floors.cpp')
