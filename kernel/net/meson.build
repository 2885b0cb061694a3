kernel_sources += files('address.cpp', 'host.cpp', 'request.cpp')
kernel_libraries += dependency('libidn2')
