# The client links neither RocksDB nor CAF.
rpc_client_dep = declare_dependency(
  link_with: static_library(
    'rpc-client',
    'client.cpp',
    'daemon_process.cpp',
    'login.cpp',
    'remote.cpp',
    'socket.cpp',
    dependencies: [api_schema_dep, os_dep],
  ),
  dependencies: [api_schema_dep, os_dep],
)
