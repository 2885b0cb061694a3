# The client links neither RocksDB nor CAF.
rpc_client_dep = declare_dependency(
  link_with: static_library(
    'rpc-client',
    'authorize.cpp',
    'client_agent.cpp',
    'client_exec.cpp',
    'client_gateway.cpp',
    'client_files.cpp',
    'client_person.cpp',
    'client_plugins.cpp',
    'client_sandbox.cpp',
    'client_skills.cpp',
    'daemon_process.cpp',
    'login.cpp',
    'patience.cpp',
    'remote.cpp',
    'socket.cpp',
    dependencies: [api_schema_dep, os_dep],
    override_options: ['unity=on', 'unity_size=32'],
  ),
  dependencies: [api_schema_dep, os_dep],
)

rpc_server_dep = declare_dependency(
  link_with: static_library(
    'rpc-server',
    'connection.cpp',
    'entrance.cpp',
    'export_agent.cpp',
    'export_browser.cpp',
    'export_exec.cpp',
    'export_files.cpp',
    'export_person.cpp',
    'export_plugins.cpp',
    'export_sandbox.cpp',
    'lent_doors.cpp',
    'metered_stream.cpp',
    'relay.cpp',
    'server.cpp',
    'tab.cpp',
    dependencies: [rpc_client_dep, capabilities_dep, spdlog_dep],
    # These files are small and include the same headers.
    override_options: ['unity=on', 'unity_size=32'],
  ),
  dependencies: [rpc_client_dep, capabilities_dep, spdlog_dep, threads_dep],
)
