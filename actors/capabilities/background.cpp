#include "actors/capabilities/background.hpp"

#include <system_error>

namespace tipstaff::capabilities {
namespace {

constexpr std::size_t most_background_threads = 4;
constexpr std::size_t classifier_turns = 8;

}  // namespace

Background& background_of(Services& services) {
  if (!services.background)
    services.background = std::make_shared<Background>(services.runtime.loop(), services.limits);
  return *services.background;
}

Background::Background(actors::Loop& loop, const Limits& limits)
    : loop_{loop},
      threads_{loop, "content waiting to be read", 1, limits.agent_backlog},
      file_tools_{loop, "file requests waiting", 1, limits.agent_backlog},
      classifier_{loop, "content waiting for the injection screen", classifier_turns,
                  limits.agent_backlog} {}

Answer<void> Background::enqueue(const AgentName& agent, std::size_t size, Chore chore) {
  auto start = [this, chore = std::move(chore)](actors::Subscription turn) mutable {
    chore.turn = std::move(turn);
    waiting_.push_back(std::move(chore));
    start_more();
  };
  return threads_.join(agent, size, std::move(start));
}

void Background::start_more() {
  while (!waiting_.empty() && running_.size() < most_background_threads) {
    Chore chore = std::move(waiting_.front());
    waiting_.pop_front();
    const auto entry = running_.insert(
        running_.end(), {.done = std::move(chore.done), .turn = std::move(chore.turn)});

    // A fault in the work leaves the refusal as its answer, and is thrown on the loop afterwards.
    const auto answer = [this, entry, alive = std::weak_ptr{alive_}] {
      if (alive.expired()) return;
      Running ended = std::move(*entry);
      running_.erase(entry);
      start_more();
      ended.done();
      if (ended.thread.valid()) ended.thread.get();
    };
    // The turn ends first, or a large request would fill the backlog before its own next step.
    const auto finish = [this, entry, answer, alive = std::weak_ptr{alive_}] {
      if (alive.expired()) return;
      entry->turn.reset();
      loop_.post(answer);
    };
    auto work = [&loop = loop_, finish, work = std::move(chore.work)]() mutable {
      const std::shared_ptr<void> ending{nullptr, [&](void*) { loop.post(finish); }};
      std::exchange(work, {})();
    };

    try {
      entry->thread = std::async(std::launch::async, std::move(work));
    } catch (const std::system_error&) {
      loop_.post(finish);
    }
  }
}

}  // namespace tipstaff::capabilities
