# Every program is declared here, so that they end up side by side and can find each other.

cli11_dep = dependency('CLI11', include_type: 'system')

# `tipstaff` starts often, so it links neither RocksDB nor CAF.
cli_sources = files(
  'cli/command.cpp',
  'cli/main.cpp',
  'cli/policy_file.cpp',
)
cli_libraries = [
  cli11_dep,
  os_dep,
  rpc_client_dep,
]
executable('tipstaff', cli_sources, dependencies: cli_libraries)
