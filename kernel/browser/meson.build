kernel_sources += files('control.cpp', 'disclosure.cpp', 'intent.cpp', 'message.cpp', 'methods.cpp')
