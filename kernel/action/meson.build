kernel_sources += files('action.cpp', 'canonical_json.cpp', 'command_terms.cpp')
kernel_libraries += boost_json_dep
