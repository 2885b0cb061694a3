replay_dep = declare_dependency(
  link_with: static_library(
    'replay',
    'derivation.cpp',
    'driver.cpp',
    'verify.cpp',
    'verify_output.cpp',
    dependencies: [render_dep, store_dep],
  ),
  dependencies: [render_dep, store_dep],
)
