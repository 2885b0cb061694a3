capnp = find_program('capnp')
generate_values = [
  find_program('python3'),
  files('../tools/codegen/values.py'),
  capnp,
  capnp_dep.get_variable('includedir'),
]

# The schemas that make up the log's records, those of the API, and the store's own.
log_schemas = ['values', 'terms', 'registry', 'approval', 'lease', 'hold', 'exec', 'gate', 'log']
api_schemas = ['browser', 'files', 'plugin', 'sandbox', 'api']
store_schemas = ['snapshot']

# A union converts from what its members hold, so its code depends on the schemas that it imports.
imported_schemas = []

schema_headers = []
schema_sources = {}
value_sources = []
foreach name : log_schemas + api_schemas + store_schemas
  generated = custom_target(
    name + '-schema',
    input: name + '.capnp',
    output: [
      name + '.capnp.h',
      name + '.values.hpp',
      name + '.codec.hpp',
      name + '.capnp.cpp',
      name + '.codec.cpp',
      name + '.values.cpp',
    ],
    command: generate_values + ['@INPUT@', '@OUTDIR@'],
    depend_files: imported_schemas,
  )
  if name in log_schemas
    imported_schemas += files(name + '.capnp')
  endif
  schema_headers += [generated[0], generated[1], generated[2]]
  schema_sources += {name: [generated[3], generated[4]]}
  value_sources += generated[5]
endforeach

# The plain values alone, without Cap'n Proto.
values_dep = declare_dependency(
  sources: schema_headers,
  include_directories: root,
  link_with: static_library(
    'values',
    schema_headers,
    value_sources,
    include_directories: root,
    override_options: ['unity=on', 'unity_size=32'],
  ),
)

log_schema_sources = []
foreach name : log_schemas
  log_schema_sources += schema_sources[name]
endforeach
schemas_dep = declare_dependency(
  link_with: static_library(
    'schemas',
    log_schema_sources,
    dependencies: [values_dep, capnp_dep],
    # The schema compiler's output is mostly the same headers, so it builds best as one file.
    override_options: ['unity=on', 'unity_size=32'],
  ),
  dependencies: [values_dep, capnp_dep],
)

api_schema_dep = declare_dependency(
  link_with: static_library(
    'api-schema',
    schema_sources['api'],
    schema_sources['browser'],
    schema_sources['files'],
    schema_sources['plugin'],
    schema_sources['sandbox'],
    dependencies: [schemas_dep, capnp_rpc_dep],
    override_options: ['unity=on'],
  ),
  dependencies: [schemas_dep, capnp_rpc_dep],
)
