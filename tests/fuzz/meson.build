# Each target, with the product's sources that it reaches. A fuzzer compiles those, and the
# libraries of `fuzzed_whole` below.
fuzzed_hosts = ['kernel/net/host', 'kernel/net/address', 'kernel/text/printable', 'kernel/text/utf8']
fuzzed_urls = fuzzed_hosts + 'kernel/net/request'
fuzzed_bytes = ['kernel/base/base64', 'kernel/base/sha256']
fuzz_targets = {
  'checkpoint': fuzzed_bytes + ['kernel/merkle/checkpoint', 'kernel/crypto/ed25519'],
  'dns': fuzzed_hosts + ['adapters/http/dns', 'kernel/base/sha256'],
  'docker_stream': ['adapters/docker/streams'],
  'frames': [],
  'front_matter': fuzzed_urls + [
    'kernel/base/sha256',
    'kernel/secret/binding',
    'kernel/skill/folder',
    'kernel/skill/front_matter',
    'kernel/skill/manifest',
  ],
  'full_state': [],
  'http_message': ['adapters/http/body_decoder', 'adapters/http/head_parser', 'adapters/http/message'],
  'json': ['kernel/action/canonical_json', 'kernel/text/printable', 'kernel/text/utf8'],
  'pack': ['adapters/store/disk', 'adapters/store/pack'],
  'record': ['adapters/store/encoding', 'adapters/store/packed'],
  'scrubber': fuzzed_bytes + [
    'kernel/content/compression',
    'kernel/content/escapes',
    'kernel/content/websocket',
    'kernel/secret/replacer',
    'kernel/secret/scrubber',
    'kernel/text/utf8',
  ],
  'sni': fuzzed_urls + 'adapters/http/opening',
  'socks': ['adapters/http/socks'],
  'url': fuzzed_urls,
  'websocket': ['kernel/content/websocket'],
}
resolver_dep = cxx.find_library('resolv')

fuzz_sources = []
foreach name, _ : fuzz_targets
  fuzz_sources += name + '.cpp'
endforeach
test(
  'fuzz-corpus',
  executable(
    'fuzz-corpus-tests',
    'corpus_test.cpp',
    fuzz_sources,
    dependencies: [test_dep, docker_dep, http_dep, resolver_dep, skill_dep, store_dep, zstd_dep],
    override_options: test_options + ['unity=on', 'unity_size=32'],
  ),
  workdir: test_root,
)

if not get_option('fuzz')
  subdir_done()
endif
assert(cxx.has_argument('-fsanitize=fuzzer-no-link'), 'the fuzzers need clang: run tools/fuzz')

fuzz_libraries = [
  values_dep.partial_dependency(includes: true, sources: true),
  boost_json_dep,
  capnp_dep,
  crypto_dep,
  fmt_dep,
  resolver_dep,
  ssl_dep,
  dependency('libidn2'),
  dependency('re2', include_type: 'system'),
  dependency('yaml-cpp', include_type: 'system'),
  dependency('zlib'),
]

# These are left unoptimised, which takes far less time to build.
fuzzed_whole = {
  'frames': [store_dep, zstd_dep],
  'front_matter': [values_dep],
  'full_state': [store_dep],
  'pack': [os_dep],
  'record': [schemas_dep],
  'url': [values_dep],
}
fuzz_options = ['optimization=1']

fuzzed_parts = {}
foreach name, parts : fuzz_targets
  linked = []
  foreach part : parts
    if part not in fuzzed_parts
      fuzzed_parts += {
        part: static_library(
          part.underscorify(),
          test_root / part + '.cpp',
          dependencies: fuzz_libraries,
          override_options: fuzz_options,
        ),
      }
    endif
    linked += fuzzed_parts[part]
  endforeach

  executable(
    'fuzz-' + name,
    'entry.cpp',
    name + '.cpp',
    cpp_args: '-DFUZZ_TARGET=' + name,
    link_args: '-fsanitize=fuzzer',
    link_with: linked,
    dependencies: fuzz_libraries + fuzzed_whole.get(name, []),
    override_options: fuzz_options,
  )
endforeach
