kernel_sources += files('binding.cpp', 'placeholder.cpp', 'replacer.cpp', 'scrubber.cpp')
