// A loop and a log that a test can stop at any point.
#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

#include "actors/runtime.hpp"

namespace tipstaff::test {

class ManualLoop final : public actors::Loop {
 public:
  void post(std::function<void()> work) override {
    const std::scoped_lock lock{mutex_};
    ready_.push_back(std::move(work));
    posted_.notify_one();
  }

  actors::Subscription at(Instant when, std::function<void()> work) override {
    const auto timer = std::make_shared<std::function<void()>>(std::move(work));
    timers_.emplace(when, timer);
    return timer;
  }

  [[nodiscard]] Instant now() const override { return wall; }

  /// Runs until nothing is ready, after moving the clock on.
  void run(Duration elapsed = {}) {
    wall += elapsed;
    while (true) {
      if (const auto work = take_ready()) {
        work();
      } else if (timers_.empty() || timers_.begin()->first > wall) {
        return;
      } else if (const auto timer = timers_.extract(timers_.begin()).mapped().lock()) {
        (*timer)();
      }
    }
  }

  /// For work that comes back from another thread. It gives up after a minute without any.
  void run_until(const std::function<bool()>& done) {
    for (run(); !done(); run()) {
      std::unique_lock lock{mutex_};
      if (!posted_.wait_for(lock, std::chrono::minutes{1}, [&] { return !ready_.empty(); })) return;
    }
  }

  Instant wall = Instant{} + std::chrono::days{20'000};

 private:
  std::function<void()> take_ready() {
    const std::scoped_lock lock{mutex_};
    if (ready_.empty()) return {};
    std::function<void()> work = std::move(ready_.front());
    ready_.pop_front();
    return work;
  }

  std::mutex mutex_;
  std::condition_variable posted_;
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
