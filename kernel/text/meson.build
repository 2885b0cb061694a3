kernel_sources += files('explain.cpp', 'printable.cpp', 'spelling.cpp', 'time.cpp', 'toml.cpp', 'utf8.cpp')
kernel_sources += files('safe_path.cpp')
kernel_libraries += dependency('tomlplusplus', include_type: 'system')
kernel_sources += files('json_view.cpp')
