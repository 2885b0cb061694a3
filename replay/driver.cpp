#include "replay/driver.hpp"

#include <algorithm>
#include <utility>

namespace tipstaff::replay {

Driver::Driver(Sink sink, Instant now) : sink_{std::move(sink)}, now_{now} {}

Driver::Driver(Sink sink, History start)
    : sink_{std::move(sink)}, now_{start.time}, history_{std::move(start)} {
  for (const Stream& stream : live_streams(history_.world)) {
    if (const auto due = deadline(history_.world, stream)) timers_.insert({*due, stream});
  }
}

Reply Driver::submit(const Stream& stream, Input input) {
  Reply reply = take({.stream = stream, .input = std::move(input)});
  while (!history_.undelivered.empty()) {
    const auto& [from, message] = *history_.undelivered.begin();
    take({.stream = message.to, .cause = Cause{from.first, from.second}, .input = message.input});
  }
  return reply;
}

void Driver::advance_to(Instant when) {
  while (!timers_.empty() && timers_.begin()->due <= when) {
    const Timer timer = std::move(timers_.extract(timers_.begin()).value());
    now_ = std::max(now_, timer.due);
    submit(timer.stream, tick_input(timer.stream.machine));
  }
  now_ = std::max(now_, when);
}

Reply Driver::take(Record record) {
  record.seq = history_.seq + 1;
  record.time = now_;
  record.rules = rules_version;
  record.result = step(history_.world, record.stream, record.input, now_);

  // Only events move a deadline.
  const auto timer = [&]() -> std::optional<Timer> {
    if (record.result.events.empty()) return std::nullopt;
    const std::optional<Instant> due = deadline(history_.world, record.stream);
    return due ? std::optional{Timer{*due, record.stream}} : std::nullopt;
  };
  if (const auto before = timer()) timers_.erase(*before);
  absorb(history_, record);
  if (auto after = timer()) timers_.insert(std::move(*after));

  sink_(record);
  return std::move(record.result.reply);
}

}  // namespace tipstaff::replay
