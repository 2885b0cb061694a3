docker_libraries = [os_dep, boost_json_dep]
docker_dep = declare_dependency(
  link_with: static_library(
    'docker',
    'container.cpp',
    'engine.cpp',
    'exchange.cpp',
    'streams.cpp',
    dependencies: docker_libraries,
    override_options: ['unity=on', 'unity_size=32'],
  ),
  dependencies: docker_libraries,
)
