rocksdb_dep = dependency('rocksdb', include_type: 'system')

store_dep = declare_dependency(
  link_with: static_library(
    'store',
    'audit.cpp',
    'claim.cpp',
    'database.cpp',
    'disk.cpp',
    'encoding.cpp',
    'kept.cpp',
    'log.cpp',
    'reader.cpp',
    'recovery.cpp',
    'seal.cpp',
    'worker.cpp',
    dependencies: [os_dep, rocksdb_dep, schemas_dep, threads_dep],
  ),
  dependencies: [os_dep, schemas_dep, threads_dep],
)
