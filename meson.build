project(
  'tipstaff',
  'cpp',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>=1.0.0',
  default_options: [
    'cpp_std=c++20',
    'warning_level=2',
    'optimization=2',
    'debug=false',
    'b_ndebug=false',
    # Most of a file's compile time goes on headers that all of a target's files share.
    'unity=on',
    'unity_size=64',
    'pkgconfig.relocatable=true',
  ],
)

cxx = meson.get_compiler('cpp')

add_project_arguments(
  '-DTIPSTAFF_VERSION="@0@"'.format(meson.project_version()),
  # Values are built with designated initialisers that leave the other fields at their defaults.
  '-Wno-missing-field-initializers',
  language: 'cpp',
)
# A unity build includes source files, and g++ then takes their private types for a header's.
add_project_arguments(cxx.get_supported_arguments('-Wno-subobject-linkage'), language: 'cpp')
if get_option('optimization') not in ['0', 'g']
  # g++ 12 reports these inside std::variant and std::string once it has inlined them.
  add_project_arguments(
    cxx.get_supported_arguments('-Wno-maybe-uninitialized', '-Wno-restrict'),
    language: 'cpp',
  )
  # Otherwise g++ inlines no function of a library, in case another library replaces it.
  add_project_arguments(cxx.get_supported_arguments('-fno-semantic-interposition'), language: 'cpp')
  add_project_arguments('-fstack-protector-strong', language: 'cpp')
endif
if get_option('unity') != 'off'
  # Unity files include sources by absolute path, which __FILE__ would put into the programs.
  add_project_arguments(
    '-fmacro-prefix-map=@0@/='.format(meson.project_source_root()),
    language: 'cpp',
  )
endif

# Every include is written from the repository's root; generated headers mirror it in the build.
root = include_directories('.')

threads_dep = dependency('threads')
fmt_dep = dependency('fmt', include_type: 'system')
spdlog_dep = dependency('spdlog', include_type: 'system')
capnp_dep = dependency('capnp', include_type: 'system')
capnp_json_dep = dependency('capnp-json', include_type: 'system')
capnp_rpc_dep = dependency('capnp-rpc', include_type: 'system')
crypto_dep = dependency('libcrypto', version: '>=3.0')
ssl_dep = dependency('libssl', version: '>=3.0')
boost_dep = dependency('boost', version: '>=1.81', include_type: 'system')
boost_json_dep = [boost_dep, cxx.find_library('boost_json')]

subdir('schemas')
subdir('kernel')
subdir('actors')
subdir('adapters')
subdir('replay')
subdir('tools')
if get_option('tests')
  subdir('tests')
endif
