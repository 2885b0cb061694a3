# What is installed beside the programs. Only the unit names the prefix, so the rest can be moved.

python = [find_program('python3'), '-B']
datadir = get_option('datadir')

manual = custom_target(
  'manual',
  output: ['tipstaff.1', 'tipstaff.bash', '_tipstaff', 'tipstaff.fish'],
  command: [python, files('manual.py'), tipstaff, tipstaffd, meson.project_version(), '@OUTDIR@'],
  depends: programs,
  depend_files: files(
    '_tipstaff.in',
    'commands.py',
    'completions.py',
    'tipstaff.1.in',
    'tipstaff.bash.in',
    'tipstaff.fish.in',
  ),
  install: true,
  install_dir: [
    get_option('mandir') / 'man1',
    datadir / 'bash-completion/completions',
    datadir / 'zsh/site-functions',
    datadir / 'fish/vendor_completions.d',
  ],
)
foreach name : ['d', '-docker', '-init', '-mcp-relay', '-replay', '-screen', '-skill']
  install_symlink(
    'tipstaff@0@.1'.format(name),
    pointing_to: 'tipstaff.1',
    install_dir: get_option('mandir') / 'man1',
  )
endforeach

client_header = custom_target(
  output: 'tipstaff.hpp',
  depfile: 'tipstaff.hpp.d',
  input: schema_headers,
  command: [
    python,
    files('client_header.py'),
    '@OUTPUT@',
    '@DEPFILE@',
    '@SOURCE_ROOT@',
    '@BUILD_ROOT@',
    'adapters/rpc/handles.hpp',
    'adapters/rpc/client_plugins.hpp',
    'adapters/rpc/client_sandbox.hpp',
  ],
  install: true,
  install_dir: get_option('includedir'),
)

# Static, because the values grow with the schemas. It is the wire format that stays the same.
# Meson 1.0 cannot join the libraries itself: it miscounts the objects of a unity build.
client_library = custom_target(
  output: 'libtipstaff.a',
  command: [
    python,
    files('join_archives.py'),
    find_program('ar'),
    '@OUTPUT@',
    'adapters/rpc/librpc-client.a',
    'adapters/os/libos.a',
    'kernel/libkernel.a',
    'schemas/libapi-schema.a',
    'schemas/libschemas.a',
    'schemas/libvalues.a',
  ],
  # It links each of those.
  depends: tipstaff,
  install: true,
  install_dir: get_option('libdir'),
)
client_dep = declare_dependency(
  sources: client_header,
  include_directories: '.',
  link_with: client_library,
  dependencies: rpc_client_dep.partial_dependency(link_args: true),
)

# Named by hand, since Meson would pass on Boost's -isystem/usr/include, which breaks libstdc++.
client_requires = [capnp_rpc_dep]
foreach library : kernel_libraries
  if library.type_name() == 'pkgconfig'
    client_requires += library
  endif
endforeach
import('pkgconfig').generate(
  name: 'tipstaff',
  libraries: ['-L${libdir}', '-ltipstaff', '-lboost_json'],
  requires: client_requires,
  description: 'The client of Tipstaff, which contains AI agents. It needs C++20',
  variables: {'schemadir': '${prefix}' / datadir / 'tipstaff/schemas'},
)

foreach name : log_schemas + api_schemas + store_schemas
  install_data('../../schemas' / name + '.capnp', install_dir: datadir / 'tipstaff/schemas')
endforeach

configure_file(
  input: '../systemd/tipstaff.service.in',
  output: 'tipstaff.service',
  configuration: {'bindir': get_option('prefix') / get_option('bindir')},
  install_dir: 'lib/systemd/system',
)
install_data('../systemd/tipstaff.sysusers', rename: 'tipstaff.conf', install_dir: 'lib/sysusers.d')
install_subdir(
  '../systemd',
  exclude_files: ['tipstaff.service.in', 'tipstaff.sysusers'],
  install_dir: datadir / 'tipstaff',
)

install_subdir(
  '../plugins',
  exclude_directories: 'csv/__pycache__',
  install_dir: datadir / 'tipstaff',
)

install_subdir('../../docs', strip_directory: true, install_dir: datadir / 'doc/tipstaff')
install_data('../../LICENSE', install_dir: datadir / 'doc/tipstaff')
install_subdir(
  '../examples',
  exclude_directories: '__pycache__',
  install_dir: datadir / 'doc/tipstaff',
)

# What `meson install --no-rebuild` needs, in a folder that is also set up for the tests.
alias_target('installable', manual, client_header, client_library)
