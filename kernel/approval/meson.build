kernel_sources += files('approval.cpp', 'scope.cpp')
