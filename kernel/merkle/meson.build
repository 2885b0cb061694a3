kernel_sources += files('checkpoint.cpp', 'proof.cpp', 'tree.cpp')
