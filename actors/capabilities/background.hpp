#pragma once

#include <deque>
#include <functional>
#include <future>
#include <list>
#include <memory>
#include <utility>

#include "actors/capabilities/answer.hpp"
#include "actors/capabilities/line.hpp"
#include "actors/capabilities/services.hpp"

namespace tipstaff::capabilities {

/// Does on a few other threads what would hold up the loop. Dropping it waits for the work that
/// has begun, and answers none of it.
class Background {
 public:
  Background(actors::Loop& loop, const Limits& limits);

  /// `work` runs, and is destroyed, on another thread. `then` never leaves the loop. An agent's
  /// work is done in order, on one thread at a time, and a person's goes by the empty name. `size`
  /// is the memory that it holds meanwhile.
  template <class Value>
  void run(const AgentName& agent, std::size_t size, std::function<Answer<Value>()> work,
           Then<Value> then) {
    const auto answer = std::make_shared<Answer<Value>>(
        refused(RefusalCode::unavailable, "the daemon could not do the work"));
    const auto kept = std::make_shared<Then<Value>>(std::move(then));
    const auto done = [answer, kept] { (*kept)(std::move(*answer)); };
    const auto taken =
        enqueue(agent, size, {[answer, work = std::move(work)] { *answer = work(); }, done});
    if (taken) return;
    *answer = refused(taken.error());
    loop_.post(done);
  }

  /// The same, but work on so few bytes that it holds up nobody is done at once, on the loop.
  template <class Value>
  void run_if_large(const AgentName& agent, std::size_t size, std::function<Answer<Value>()> work,
                    Then<Value> then) {
    if (size <= largest_on_loop) return then(work());
    run(agent, size, std::move(work), std::move(then));
  }

  static constexpr std::size_t largest_on_loop = 32 * kibibyte;

  /// Before the threads of the file tools.
  [[nodiscard]] Line& file_tools() { return file_tools_; }
  /// Before the injection screen, where each turn takes a connection.
  [[nodiscard]] Line& classifier() { return classifier_; }

 private:
  struct Chore {
    std::function<void()> work;
    std::function<void()> done;
    actors::Subscription turn;
  };

  struct Running {
    std::function<void()> done;
    actors::Subscription turn;
    std::future<void> thread;
  };

  Answer<void> enqueue(const AgentName& agent, std::size_t size, Chore chore);
  void start_more();

  actors::Loop& loop_;
  Line threads_;
  Line file_tools_;
  Line classifier_;
  std::deque<Chore> waiting_;
  std::list<Running> running_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

/// The daemon's, which is made when it is first needed.
Background& background_of(Services& services);

}  // namespace tipstaff::capabilities
