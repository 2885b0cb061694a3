#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string_view>

#include "actors/capabilities/answer.hpp"
#include "actors/ports/loop.hpp"

namespace tipstaff::capabilities {

/// Stands before something that all agents share. Each agent has a few turns at once and waits for
/// the others in order, so what one sends cannot pile up in front of another's.
class Line {
 public:
  /// `what` is for the refusal, as in "file requests waiting".
  Line(actors::Loop& loop, std::string_view what, std::size_t turns, std::size_t backlog)
      : loop_{loop}, what_{what}, turns_{turns}, backlog_{backlog} {}

  /// The turn lasts until the subscription is dropped.
  using Start = std::function<void(actors::Subscription turn)>;

  /// `start` may be called before this returns. `size` is the memory that the work holds. It is
  /// refused while the agent's earlier work fills its backlog.
  Answer<void> join(const AgentName& agent, std::size_t size, Start start);

 private:
  struct Waiting {
    std::size_t size = 0;
    Start start;
  };
  struct Queue {
    std::deque<Waiting> waiting;
    std::size_t turns = 0;
    std::size_t size = 0;
  };

  void start_next(const AgentName& agent);

  actors::Loop& loop_;
  std::string_view what_;
  std::size_t turns_;
  std::size_t backlog_;
  std::map<AgentName, Queue> queues_;
  /// The last member, so that a turn which ends with the others finds it gone.
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

}  // namespace tipstaff::capabilities
