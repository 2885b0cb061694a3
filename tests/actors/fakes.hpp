// A loop and a log that a test can stop at any point.
#pragma once

#include <deque>
#include <map>
#include <utility>

#include "actors/runtime.hpp"

namespace tipstaff::test {

class ManualLoop final : public actors::Loop {
 public:
  void post(std::function<void()> work) override { ready_.push_back(std::move(work)); }

  actors::Subscription at(Instant when, std::function<void()> work) override {
    const auto timer = std::make_shared<std::function<void()>>(std::move(work));
    timers_.emplace(when, timer);
    return timer;
  }

  [[nodiscard]] Instant now() const override { return wall; }

  /// Runs until nothing is ready, after moving the clock on.
  void run(Duration elapsed = {}) {
    wall += elapsed;
    while (!ready_.empty() || (!timers_.empty() && timers_.begin()->first <= wall)) {
      if (!ready_.empty()) {
        const auto work = std::move(ready_.front());
        ready_.pop_front();
        work();
      } else if (const auto timer = timers_.extract(timers_.begin()).mapped().lock()) {
        (*timer)();
      }
    }
  }

  Instant wall = Instant{} + std::chrono::days{20'000};

 private:
  std::deque<std::function<void()>> ready_;
  std::multimap<Instant, std::weak_ptr<std::function<void()>>> timers_;
};

class MemoryLog final : public actors::Log {
 public:
  Result<History> recover() override {
    if (broken) return failure("the disk is full");
    History history;
    for (const Record& record : records)
      absorb(history, record);
    return history;
  }

  Result<void> append(std::span<const Record> group) override {
    if (broken) return failure("the disk is full");
    records.insert(records.end(), group.begin(), group.end());
    ++writes;
    return {};
  }

  void sync(std::function<void(Result<void>)> done) override {
    ++syncs;
    syncing = std::move(done);
    if (!slow) finish_sync({});
  }

  void finish_sync(const Result<void>& result) { std::exchange(syncing, {})(result); }

  Result<std::vector<Record>> read(std::uint64_t /*seq*/, std::size_t /*count*/) override {
    return failure("the runtime does not read");
  }
  Result<Digest> keep(std::string_view /*content*/) override {
    return failure("the runtime keeps nothing");
  }
  Result<std::optional<std::string>> fetch(const Digest& /*digest*/) override {
    return failure("the runtime fetches nothing");
  }

  std::vector<Record> records;
  /// A sync waits for `finish_sync`.
  bool slow = false;
  bool broken = false;
  int writes = 0;
  int syncs = 0;
  std::function<void(Result<void>)> syncing;
};

}  // namespace tipstaff::test
