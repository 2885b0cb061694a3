kernel_sources += files('binding.cpp')
