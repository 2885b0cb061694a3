// Canaries: marks that are put into what the model reads, and must never come out again.
//
// One is "CANARY-" and 32 hexadecimal digits, the last 8 a checksum of the rest. So any part of
// Tipstaff can recognise one without keeping them, and the log holds only their digests.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "schemas/gate.values.hpp"

namespace tipstaff::content {

constexpr std::size_t canary_entropy = 12;
constexpr std::size_t canary_digits = 32;

/// From `canary_entropy` random bytes.
std::string mint_canary(std::string_view random);

/// The digest of the canary that has these lower-case digits, if their checksum holds.
std::optional<Digest> check_canary(std::string_view digits);

/// The digest of the first canary in `text`: in either letter case, plain or in base64 at any
/// alignment, and with any of that escaped as in a URL, JSON or markup.
std::optional<Digest> find_canary(std::string_view text);

/// Finds the same in a stream, wherever that is cut.
class CanaryScanner {
 public:
  std::optional<Digest> scan(std::string_view bytes);

  /// How many of the latest bytes may be the start of a canary.
  [[nodiscard]] std::size_t doubtful() const { return doubtful_.size(); }

 private:
  std::string doubtful_;
};

/// Cuts the canaries out of a request, a connection or a malformed attempt, so that it can be
/// recorded, and tells of the first.
std::optional<gate::Finding> screen(Action& action);

struct Screened {
  std::string text;
  std::optional<Digest> leaked;
};

/// A reply as it may be shown. One with a canary is replaced whole. In any other, what is left of
/// a mangled canary is.
Screened screen_reply(std::string_view reply);

}  // namespace tipstaff::content
