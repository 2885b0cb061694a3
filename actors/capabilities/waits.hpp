#pragma once

#include <cstdint>
#include <functional>
#include <map>

#include "actors/capabilities/answer.hpp"
#include "actors/runtime.hpp"

namespace tipstaff::capabilities {

/// The calls of one capability that wait for something to change. They end with it, unanswered.
class Waits {
 public:
  explicit Waits(actors::Loop& loop) : loop_{loop} {}
  Waits(const Waits&) = delete;
  Waits& operator=(const Waits&) = delete;

  /// Gives a subscription that calls `wake` whenever the wait may be over.
  using Subscribe = std::function<actors::Subscription(const std::function<void()>& wake)>;

  /// Calls `answer` as soon as `is_over` holds, or after `patience`, which is a minute at most.
  Answer<void> until(Duration patience, const Subscribe& subscribe, std::function<bool()> is_over,
                     std::function<void()> answer);

 private:
  struct Wait {
    std::function<void()> answer;
    actors::Subscription changes;
    actors::Subscription timer;
  };

  void end(std::uint64_t key);

  actors::Loop& loop_;
  std::uint64_t begun_ = 0;
  std::map<std::uint64_t, Wait> waits_;
};

}  // namespace tipstaff::capabilities
