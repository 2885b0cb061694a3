#include "actors/capabilities/line.hpp"

#include <utility>

#include "actors/quota.hpp"
#include "kernel/base/limits.hpp"

namespace tipstaff::capabilities {

Answer<void> Line::join(const AgentName& agent, std::size_t size, Start start) {
  constexpr std::size_t weight_of_work = 8 * kibibyte;

  Queue& queue = queues_[agent];
  if (queue.size >= backlog_) {
    return refused(RefusalCode::over_limit, actors::backlog_is_full(what_, backlog_));
  }
  queue.size += size + weight_of_work;
  queue.waiting.push_back({size + weight_of_work, std::move(start)});
  start_next(agent);
  return {};
}

void Line::start_next(const AgentName& agent) {
  Queue& queue = queues_[agent];
  if (queue.waiting.empty() || queue.turns >= turns_) return;

  const Waiting next = std::move(queue.waiting.front());
  queue.waiting.pop_front();
  ++queue.turns;

  // It goes by the loop, so that any thread may drop a turn, and a run of short ones nests nothing.
  const auto end = [this, agent, size = next.size, alive = std::weak_ptr{alive_}] {
    if (alive.expired()) return;
    --queues_[agent].turns;
    queues_[agent].size -= size;
    start_next(agent);
  };
  next.start({nullptr, [&loop = loop_, end](void* /*none*/) { loop.post(end); }});
}

}  // namespace tipstaff::capabilities
