kernel_sources += files('approval.cpp')
