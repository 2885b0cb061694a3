#include "adapters/store/archiver.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "adapters/store/disk.hpp"
#include "kernel/machine/leaves.hpp"

namespace tipstaff::store {
namespace {

constexpr std::uint64_t records_per_bundle = std::uint64_t{1} << 20U;

/// A log that is too large for another reason than its records is not cut again for fewer.
constexpr std::uint64_t fewest_for_size = 256;

constexpr std::chrono::seconds shortest_rest{1};
constexpr std::chrono::hours longest_rest{1};
constexpr std::chrono::minutes rest_after_failure{5};
constexpr Duration longest_overstay = std::chrono::days{1};

/// Measuring the log takes at most one part in this many of the time.
constexpr int rest_per_measuring = 200;

Instant wall_time() {
  return std::chrono::floor<Duration>(std::chrono::system_clock::now());
}

}  // namespace

Archiver::Archiver(Reader& log, Kept& kept, const SealingKey& key, Retention retention,
                   Recorder recorder)
    : log_{log},
      retention_{std::move(retention)},
      cutter_{log, kept, key, retention_.archive, std::move(recorder), stopping_},
      rest_until_{Clock::now() + shortest_rest},
      next_look_{rest_until_},
      thread_{[this] { run(); }} {}

Archiver::~Archiver() {
  {
    const std::lock_guard lock{mutex_};
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void Archiver::notice_growth() {
  if (grown_.exchange(true)) return;
  const std::lock_guard lock{mutex_};
  changed_.notify_all();
}

void Archiver::request(Duration older_than, Done done) {
  // Recorded time may be ahead of the wall clock.
  const Instant before = older_than > Duration{} ? wall_time() - older_than : Instant::max();

  const std::lock_guard lock{mutex_};
  requests_.push_back({before, std::move(done)});
  changed_.notify_all();
}

void Archiver::run() {
  std::unique_lock lock{mutex_};
  while (!stopping_ || !requests_.empty()) {
    const Clock::time_point due = grown_ ? rest_until_ : std::max(rest_until_, next_look_);
    if (!requests_.empty()) {
      const Request asked = std::move(requests_.front());
      requests_.pop_front();
      lock.unlock();
      asked.done(attempt([&] { return log_.last_at(asked.before); }));
      lock.lock();
    } else if (Clock::now() >= due) {
      lock.unlock();
      look();
      lock.lock();
    } else {
      changed_.wait_until(lock, due);
    }
  }
}

std::optional<std::string> Archiver::trouble() const {
  const std::lock_guard lock{mutex_};
  return trouble_;
}

Result<std::uint64_t> Archiver::attempt(const std::function<std::uint64_t()>& choose) {
  const std::uint64_t before = log_.archived();
  Result<void> done;
  try {
    done = archive_up_to(choose);
  } catch (const std::exception& fault) {
    resumed_ = false;
    done = failure(fault.what());
  }

  {
    const std::lock_guard lock{mutex_};
    trouble_ = done ? std::nullopt : std::optional{done.error()};
  }
  return done.map([&] { return log_.archived() - before; });
}

Result<void> Archiver::archive_up_to(const std::function<std::uint64_t()>& choose) {
  if (!resumed_) {
    cutter_.check_folder();
    keep_in_bounds();  // A cut that was begun may have failed for want of room.
    cutter_.resume();
    if (log_.archived() > 0) cutter_.prepare_folder();
    resumed_ = true;
    keep_in_bounds();
  } else if (!bounded_) {
    keep_in_bounds();
  }

  for (const std::uint64_t last = choose(); is_worth_a_cut(last);) {
    cutter_.cut(std::min(last, log_.archived() + records_per_bundle));
    keep_in_bounds();
  }
  return bounded_;
}

// A damaged bundle must not keep later records in the log.
void Archiver::keep_in_bounds() {
  try {
    if (retention_.archive_max_size) cutter_.discard_down_to(*retention_.archive_max_size);
    bounded_ = {};
  } catch (const std::exception& fault) {
    bounded_ = failure(std::string{"retention.archive_max_size is not kept: "} + fault.what());
  }
}

void Archiver::look() {
  grown_ = false;
  rest_until_ = Clock::now() + shortest_rest;
  next_look_ = Clock::now() + longest_rest;

  const std::optional<std::string> known = trouble();
  const auto archived = attempt([this] { return std::max(due_by_age(), due_by_size()); });
  if (archived || stopping_) return;
  if (archived.error() != known) spdlog::error("archiving: {}", archived.error());

  const bool cut_failed = !resumed_;
  if (cut_failed) rest_until_ = Clock::now() + rest_after_failure;
  next_look_ = std::min(next_look_, Clock::now() + rest_after_failure);
}

// The oldest record may overstay, so that a bundle holds more than a moment's records.
std::uint64_t Archiver::due_by_age() {
  const std::uint64_t oldest = log_.archived() + 1;
  if (!retention_.max_age || oldest > log_.last_seq()) return 0;

  const Duration age = *retention_.max_age;
  const Instant now = wall_time();
  const Instant due = log_.record(oldest).time + age + std::min(age / 4, longest_overstay);
  if (due > now) {
    next_look_ = Clock::now() + std::min<Duration>(due - now, longest_rest);
    return 0;
  }
  next_look_ = Clock::now() + std::min<Duration>(age / 4, longest_rest);
  return log_.last_at(now - age);
}

// It aims at three quarters of the bound, and takes all records to be of one size.
std::uint64_t Archiver::due_by_size() {
  if (!retention_.max_size) return 0;

  const Clock::time_point began = Clock::now();
  const std::uint64_t content = size_of_files_in(log_.folder.kept());
  const std::uint64_t size = content + size_of_files_in(log_.folder.database());
  rest_until_ = std::max(
      rest_until_, began + std::min<Clock::duration>((Clock::now() - began) * rest_per_measuring,
                                                     std::chrono::minutes{1}));
  if (size <= *retention_.max_size) return 0;

  // Content leaves only once it is a minute old, so cutting again sooner would not help.
  if (content > *retention_.max_size / 4 * 3) rest_until_ = began + std::chrono::minutes{1};

  const double staying =
      0.75 * static_cast<double>(*retention_.max_size) / static_cast<double>(size);
  const std::uint64_t archived = log_.archived();
  const std::uint64_t live = log_.last_seq() - archived;
  const auto leaving = static_cast<std::uint64_t>(static_cast<double>(live) * (1 - staying));
  return leaving < fewest_for_size ? 0 : archived + leaving;
}

// Each cut leaves a record, which must not be the cause of the next.
bool Archiver::is_worth_a_cut(std::uint64_t last) const {
  bool found = false;
  log_.each(log_.archived() + 1, last, [&](const Record& record) {
    found = !is<registry::Attest>(record.input) && !is<registry::Discard>(record.input);
    return !found;
  });
  return found;
}

}  // namespace tipstaff::store
