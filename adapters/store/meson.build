rocksdb_dep = dependency('rocksdb', include_type: 'system')

store_dep = declare_dependency(
  link_with: static_library(
    'store',
    'audit.cpp',
    'backup.cpp',
    'claim.cpp',
    'database.cpp',
    'deriver.cpp',
    'disk.cpp',
    'encoding.cpp',
    'index.cpp',
    'kept.cpp',
    'log.cpp',
    'pack.cpp',
    'reader.cpp',
    'recovery.cpp',
    'seal.cpp',
    'snapshot.cpp',
    'worker.cpp',
    schema_sources['snapshot'],
    dependencies: [os_dep, rocksdb_dep, schemas_dep, spdlog_dep, threads_dep],
  ),
  dependencies: [os_dep, schemas_dep, threads_dep],
)
