// libFuzzer's way into the target that FUZZ_TARGET names. Any exception ends the run as a finding.
#include "tests/fuzz/targets.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  tipstaff::fuzz::FUZZ_TARGET({bytes, size});
  return 0;
}
