browser_libraries = [boost_json_dep, capabilities_dep, web_dep]
browser_dep = declare_dependency(
  link_with: static_library(
    'browser',
    'actions.cpp',
    'browsers.cpp',
    'driver.cpp',
    'driver_commands.cpp',
    'driver_events.cpp',
    'endpoint.cpp',
    'guard.cpp',
    'keys.cpp',
    'link.cpp',
    'login.cpp',
    'page.cpp',
    'referee.cpp',
    'screen.cpp',
    'tabs.cpp',
    'websocket.cpp',
    dependencies: browser_libraries,
    # These files are small and include the same headers.
    override_options: ['unity=on', 'unity_size=32'],
  ),
  dependencies: browser_libraries,
)
