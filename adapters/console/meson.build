console_assets = custom_target(
  input: files(
    'assets/answers.js',
    'assets/api.js',
    'assets/app.js',
    'assets/base.css',
    'assets/browser-input.js',
    'assets/browser.css',
    'assets/browser.js',
    'assets/dialogs.js',
    'assets/dom.js',
    'assets/evidence.js',
    'assets/formats.js',
    'assets/grants.js',
    'assets/history.js',
    'assets/icon.svg',
    'assets/icons.js',
    'assets/index.html',
    'assets/keys.js',
    'assets/ledger.js',
    'assets/lists.css',
    'assets/live.js',
    'assets/login-key.js',
    'assets/login.js',
    'assets/notify.js',
    'assets/question-card.js',
    'assets/question-list.js',
    'assets/questions.css',
    'assets/questions.js',
    'assets/sessions.js',
    'assets/theme.js',
    'assets/time.js',
    'assets/untrusted.js',
  ),
  output: 'assets.inc',
  command: [find_program('python3'), files('../../tools/codegen/assets.py'), '@INPUT@'],
  capture: true,
)

# A library of their own, so that changing a page compiles nothing else.
console_assets_library = static_library(
  'console_assets',
  'assets.cpp',
  console_assets,
  include_directories: root,
)

# `tipstaff doctor` reads the settings too, and must not link the rest.
console_options_dep = declare_dependency(
  link_with: static_library('console_options', 'options.cpp', dependencies: kernel_dep),
)

console_libraries = [
  actors_dep,
  boost_json_dep,
  capabilities_dep,
  console_options_dep,
  render_dep,
  web_dep,
]
console_dep = declare_dependency(
  link_with: static_library(
    'console',
    'browser_routes.cpp',
    'changes.cpp',
    'console.cpp',
    'guard.cpp',
    'history.cpp',
    'logins.cpp',
    'parameters.cpp',
    'routes.cpp',
    'site.cpp',
    'views.cpp',
    dependencies: console_libraries,
    link_with: console_assets_library,
    # These files are small and include the same headers.
    override_options: ['unity=on', 'unity_size=32'],
  ),
  dependencies: console_libraries,
)
