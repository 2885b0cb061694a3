// The input is where to cut the file short, then what a bundle's Zstandard stream holds. That is
// also tried as the file itself.
#include "adapters/store/frames.hpp"

#include <zstd.h>

#include "adapters/store/fault.hpp"
#include "adapters/store/layout.hpp"
#include "tests/fuzz/memory_file.hpp"
#include "tests/fuzz/targets.hpp"

namespace tipstaff::fuzz {
namespace {

constexpr std::size_t longest_frame = 1000;

struct Framed {
  std::vector<std::string> parts;
  bool clean = false;

  bool operator==(const Framed&) const = default;
};

Framed frames_in_file(std::string_view content) {
  const MemoryFile file{content};
  Framed found;
  try {
    store::FrameReader reader{file.path()};
    while (const auto part = reader.next(longest_frame)) {
      found.parts.emplace_back(*part);
      // A few compressed bytes can stand for millions of empty parts.
      if (found.parts.size() > 4096) return found;
    }
    found.clean = reader.ends_cleanly();
  } catch (const store::Fault& fault) {
    require(fault.damaged(), "a bad file is reported as damaged");
  }
  return found;
}

Framed frames_meant(std::string_view plain) {
  Framed meant;
  for (Choices rest{plain}; !rest.rest().empty();) {
    const std::string_view length = rest.bytes(4);
    const std::size_t size = store::number_in(length);
    if (length.size() < 4 || size > std::min(longest_frame, rest.rest().size())) return meant;
    meant.parts.emplace_back(rest.bytes(size));
  }
  meant.clean = true;
  return meant;
}

std::string as_zstandard(std::string_view plain) {
  std::string packed(ZSTD_compressBound(plain.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), 1));
  return packed;
}

}  // namespace

void frames(std::string_view input) {
  Choices choices{input};
  const std::uint8_t share = choices.byte();
  const std::string packed = as_zstandard(choices.rest());
  const Framed meant = frames_meant(choices.rest());

  require(frames_in_file(packed) == meant, "the parts are those that the stream holds");
  require(!frames_in_file(packed + '\0').clean, "a byte after the stream is noticed");

  const Framed shorter = frames_in_file(packed.substr(0, packed.size() * share / 256));
  require(!shorter.clean, "a file that was cut short does not end cleanly");
  require(std::ranges::mismatch(shorter.parts, meant.parts).in1 == shorter.parts.end(),
          "a file that was cut short gives only parts that it had");

  frames_in_file(choices.rest());
}

}  // namespace tipstaff::fuzz
