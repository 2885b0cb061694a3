#include "adapters/metrics/timed_log.hpp"

#include <utility>

namespace tipstaff::metrics {
namespace {

using Seconds = std::chrono::duration<double>;

class TimedLog final : public actors::Log {
 public:
  TimedLog(std::unique_ptr<actors::Log> log, SyncTimes& times)
      : log_{std::move(log)}, times_{times} {}

  Result<History> recover() override {
    Result<History> history = log_->recover();
    if (history) times_.recovered();
    return history;
  }

  Result<void> append(std::span<const Record> records) override {
    if (!records.empty()) times_.appended();
    return log_->append(records);
  }

  void sync(std::function<void(Result<void>)> done) override {
    times_.sync_began();
    log_->sync([&times = times_, done = std::move(done)](Result<void> result) {
      times.sync_ended(result.has_value());
      done(std::move(result));
    });
  }

  Result<std::vector<Record>> read(std::uint64_t seq, std::size_t count) override {
    return log_->read(seq, count);
  }

  Result<Digest> keep(std::string_view content) override { return log_->keep(content); }

  Result<std::optional<std::string>> fetch(const Digest& digest) override {
    return log_->fetch(digest);
  }

 private:
  std::unique_ptr<actors::Log> log_;
  SyncTimes& times_;
};

}  // namespace

void SyncTimes::appended() {
  const std::scoped_lock lock{mutex_};
  if (!waiting_since_) waiting_since_ = Clock::now();
}

void SyncTimes::sync_began() {
  const std::scoped_lock lock{mutex_};
  began_ = Clock::now();
  if (!syncing_since_) syncing_since_ = waiting_since_;
  waiting_since_.reset();
}

void SyncTimes::sync_ended(bool succeeded) {
  const std::scoped_lock lock{mutex_};
  durations_.observe(Seconds{Clock::now() - began_}.count());
  if (succeeded) syncing_since_.reset();
}

void SyncTimes::recovered() {
  const std::scoped_lock lock{mutex_};
  waiting_since_.reset();
  syncing_since_.reset();
}

Histogram SyncTimes::durations() const {
  const std::scoped_lock lock{mutex_};
  return durations_;
}

double SyncTimes::lag() const {
  const std::scoped_lock lock{mutex_};
  const auto oldest = syncing_since_ ? syncing_since_ : waiting_since_;
  return oldest ? Seconds{Clock::now() - *oldest}.count() : 0;
}

std::unique_ptr<actors::Log> timed(std::unique_ptr<actors::Log> log, SyncTimes& times) {
  return std::make_unique<TimedLog>(std::move(log), times);
}

}  // namespace tipstaff::metrics
