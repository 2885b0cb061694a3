#include "actors/capabilities/waits.hpp"

#include <algorithm>

namespace tipstaff::capabilities {

Answer<void> Waits::until(Duration patience, const Subscribe& subscribe,
                          std::function<bool()> is_over, std::function<void()> answer) {
  constexpr Duration longest = std::chrono::minutes{1};
  constexpr std::size_t most_at_once = 1000;

  if (patience <= Duration{} || is_over()) {
    answer();
    return {};
  }
  if (waits_.size() >= most_at_once) {
    return refused(RefusalCode::over_limit, "1,000 calls are waiting on this capability already");
  }

  const std::uint64_t key = ++begun_;
  const auto wake = [this, key, is_over = std::move(is_over)] {
    if (is_over()) end(key);
  };
  waits_[key] = {
      .answer = std::move(answer),
      .changes = subscribe(wake),
      .timer = loop_.at(loop_.now() + std::min(patience, longest), [this, key] { end(key); })};
  return {};
}

void Waits::end(std::uint64_t key) {
  if (const auto ended = waits_.extract(key)) ended.mapped().answer();
}

}  // namespace tipstaff::capabilities
