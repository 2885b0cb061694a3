kernel_sources += files('sha256.cpp')
kernel_sources += files('base64.cpp')
