#pragma once

#include <deque>
#include <functional>
#include <future>
#include <list>
#include <memory>
#include <utility>

#include "actors/capabilities/answer.hpp"
#include "actors/capabilities/services.hpp"

namespace tipstaff::capabilities {

/// Does on a few other threads what would hold up the loop. Dropping it waits for the work that
/// has begun, and answers none of it.
class Background {
 public:
  explicit Background(actors::Loop& loop) : loop_{loop} {}

  /// `work` runs, and is destroyed, on another thread. `then` never leaves the loop.
  template <class Value>
  void run(std::function<Answer<Value>()> work, Then<Value> then) {
    const auto answer = std::make_shared<Answer<Value>>(
        refused(RefusalCode::unavailable, "the daemon could not do the work"));
    enqueue({[answer, work = std::move(work)] { *answer = work(); },
             [answer, then = std::move(then)] { then(std::move(*answer)); }});
  }

 private:
  struct Chore {
    std::function<void()> work;
    std::function<void()> done;
  };

  struct Running {
    std::function<void()> done;
    std::future<void> thread;
  };

  void enqueue(Chore chore);
  void start_more();

  actors::Loop& loop_;
  std::deque<Chore> waiting_;
  std::list<Running> running_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

/// The daemon's, which is made when it is first needed.
Background& background_of(Services& services);

}  // namespace tipstaff::capabilities
