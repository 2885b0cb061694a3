// What filters that look inside bodies share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "adapters/http/message.hpp"
#include "kernel/base/limits.hpp"
#include "kernel/content/compression.hpp"

namespace tipstaff::http {

/// A compressed body is unpacked this much at a time, and other work gets a turn after each stint
/// of what comes out, so that a small body that unpacks to gigabytes holds nobody else up.
constexpr std::size_t packed_slice = 4 * kibibyte;
constexpr std::uint64_t unpacking_stint = mebibyte;

inline bool is_compressed(content::Wrapping wrapping) {
  return wrapping == content::Wrapping::gzip || wrapping == content::Wrapping::deflate;
}

/// By its Content-Encoding. Empty for a coding that cannot be undone here, or for several.
std::optional<content::Wrapping> wrapping_of(const Head& head);

/// Leaves only what `wrapping_of` knows in Accept-Encoding.
void accept_known_codings(RequestHead& head);

}  // namespace tipstaff::http
