kernel_sources += files('aead.cpp', 'ed25519.cpp')
