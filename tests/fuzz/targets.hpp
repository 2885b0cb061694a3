// Each target takes any bytes, and throws `Violation` when a property of its parser does not hold.
// libFuzzer calls them through entry.cpp, and the ordinary tests through corpus_test.cpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace tipstaff::fuzz {

struct Violation : std::logic_error {
  using std::logic_error::logic_error;
};

inline void require(bool holds, const char* property) {
  if (!holds) throw Violation{property};
}

/// The input, as a series of choices. Past its end every choice is zero or empty.
class Choices {
 public:
  explicit Choices(std::string_view bytes) : rest_{bytes} {}

  std::string_view bytes(std::size_t most) {
    const std::string_view taken = rest_.substr(0, most);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::uint8_t byte() {
    const std::string_view taken = bytes(1);
    return taken.empty() ? 0 : static_cast<std::uint8_t>(taken.front());
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

/// `bytes` in pieces, none empty. `way` 0 gives single bytes, and higher ones give longer pieces.
inline std::vector<std::string_view> cut(std::string_view bytes, std::uint8_t way) {
  std::vector<std::string_view> pieces;
  Choices whole{bytes};
  for (std::uint32_t state = way; !whole.rest().empty();) {
    state = state * 1'664'525 + 1'013'904'223;
    pieces.push_back(whole.bytes(1 + (state >> 16U) % (1U + way / 4U)));
  }
  return pieces;
}

void checkpoint(std::string_view input);
void dns(std::string_view input);
void docker_stream(std::string_view input);
void frames(std::string_view input);
void front_matter(std::string_view input);
void full_state(std::string_view input);
void http_message(std::string_view input);
void json(std::string_view input);
void pack(std::string_view input);
void record(std::string_view input);
void scrubber(std::string_view input);
void sni(std::string_view input);
void socks(std::string_view input);
void url(std::string_view input);
void websocket(std::string_view input);

}  // namespace tipstaff::fuzz
