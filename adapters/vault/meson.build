vault_dep = declare_dependency(
  link_with: static_library('vault', 'vault.cpp', dependencies: os_dep),
  dependencies: os_dep,
)
