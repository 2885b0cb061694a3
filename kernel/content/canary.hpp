// Canaries: marks that are put into what the model reads, and must never come out again.
//
// One is "CANARY-" and 32 hexadecimal digits, the last 8 a checksum of the rest. So any part of
// Tipstaff can recognise one without keeping them, and the log holds only their digests.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "schemas/scalars.hpp"

namespace tipstaff::content {

constexpr std::size_t canary_entropy = 12;

/// From `canary_entropy` random bytes.
std::string mint_canary(std::string_view random);

/// The digest of the first canary in `text`, whatever the case of its letters.
std::optional<Digest> find_canary(std::string_view text);

struct Screened {
  std::string text;
  std::optional<Digest> leaked;
};

/// A reply as it may be shown. One with a canary is replaced whole. In any other, what is left of
/// a mangled canary is.
Screened screen_reply(std::string_view reply);

}  // namespace tipstaff::content
