#include "kernel/content/canary.hpp"

#include <algorithm>

#include "kernel/base/sha256.hpp"
#include "kernel/text/ascii.hpp"

namespace tipstaff::content {
namespace {

constexpr std::string_view canary_prefix = "CANARY-";
constexpr std::size_t random_digits = 2 * canary_entropy;
constexpr std::size_t checksum_digits = canary_digits - random_digits;
constexpr std::size_t shortest_leftover = 8;

std::string canary_from(std::string_view digits) {
  return std::string{canary_prefix}.append(digits) +
         hex(sha256({canary_prefix, digits})).substr(0, checksum_digits);
}

/// Calls `found` with the position and the digits of everything that starts like a canary.
template <class Found>
void for_each_candidate(std::string_view text, const Found& found) {
  const std::string lower = text::lower_case(text);
  const std::string prefix = text::lower_case(canary_prefix);
  for (auto at = lower.find(prefix); at != std::string::npos; at = lower.find(prefix, at + 1)) {
    const std::string_view rest = std::string_view{lower}.substr(at + prefix.size());
    found(at, rest.substr(0, std::ranges::find_if_not(rest, text::is_hex_digit) - rest.begin()));
  }
}

}  // namespace

std::string mint_canary(std::string_view random) {
  return canary_from(hex(random.substr(0, canary_entropy)));
}

std::optional<Digest> check_canary(std::string_view digits) {
  const std::string canary = canary_from(digits.substr(0, random_digits));
  if (canary.substr(canary_prefix.size()) != digits) return std::nullopt;
  return sha256(canary);
}

Screened screen_reply(std::string_view reply) {
  if (const std::optional<Digest> leaked = find_canary(reply)) {
    return {"[Tipstaff withheld this reply: it repeated a mark from the agent's input.]", leaked};
  }

  std::string text;
  std::size_t copied = 0;
  for_each_candidate(reply, [&](std::size_t at, std::string_view digits) {
    if (digits.size() < shortest_leftover) return;
    if (at > copied) text += reply.substr(copied, at - copied);
    text += "[REDACTED]";
    copied = at + canary_prefix.size() + digits.size();
  });
  return {text.append(reply.substr(copied))};
}

}  // namespace tipstaff::content
