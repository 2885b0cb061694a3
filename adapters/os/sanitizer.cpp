// The leak check traces its own process, which a sandbox forbids. ASAN_OPTIONS can turn it back on.
#ifdef __SANITIZE_ADDRESS__
extern "C" const char* __asan_default_options() {
  return "detect_leaks=0";
}
#endif
