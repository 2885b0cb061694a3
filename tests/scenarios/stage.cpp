#include "tests/scenarios/stage.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "tests/scenarios/encoding.hpp"

namespace tipstaff::test {

void Stage::submit(const Stream& to, const Input& input) {
  take_step(to, input, std::nullopt);
  deliver();
}

void Stage::wait(Duration duration) {
  const Instant end = now_ + duration;
  while (true) {
    std::optional<Stream> next;
    Instant first = end + Duration{1};
    for (const Stream& stream : live_streams(world())) {
      if (const auto due = deadline(world(), stream); due && *due < first) {
        first = *due;
        next = stream;
      }
    }
    if (!next) break;

    now_ = std::max(now_, first);
    submit(*next, tick_input(next->machine));
    if (deadline(world(), *next) == first) throw std::logic_error("a tick left its deadline due");
  }
  now_ = end;
}

void Stage::resume() {
  paused_.clear();
  deliver();
}

void Stage::restart() {
  history_ = {};
  paused_.clear();
  for (const std::string& bytes : log_) {
    const Record record = decode_record(bytes);
    if (step(world(), record.stream, record.input, record.time) != record.result) {
      throw std::logic_error("record " + std::to_string(record.seq) + " does not replay");
    }
    absorb(history_, record);
  }

  for (const Stream& stream : live_streams(world())) {
    if (const auto input = restart_input(world(), stream)) take_step(stream, *input, std::nullopt);
  }
  deliver();
}

std::vector<Record> Stage::take_records() {
  return std::exchange(fresh_, {});
}

void Stage::take_step(const Stream& to, const Input& input, std::optional<Cause> cause) {
  const Record record{.seq = history_.seq + 1,
                      .time = now_,
                      .rules = rules_version,
                      .stream = to,
                      .cause = cause,
                      .input = input,
                      .result = step(world(), to, input, now_)};
  absorb(history_, record);
  log_.push_back(encode_record(record));
  fresh_.push_back(record);
}

void Stage::deliver() {
  while (true) {
    const auto next = std::ranges::find_if(history_.undelivered, [&](const auto& entry) {
      return !paused_.contains(entry.second.to.machine);
    });
    if (next == history_.undelivered.end()) return;

    const auto [cause, message] = *next;
    take_step(message.to, message.input, Cause{cause.first, cause.second});
  }
}

}  // namespace tipstaff::test
