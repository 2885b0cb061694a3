#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <mutex>

namespace tipstaff::replay {

/// A ring of slots that one thread fills and another reads. Slots are used again, so their memory
/// is allocated and freed on one thread.
template <class Slot>
class Relay {
 public:
  static constexpr std::size_t slots = 8;

  /// Waits for a slot to fill, which holds what it held before. Null once the relay is closed.
  Slot* vacant() {
    std::unique_lock lock{mutex_};
    changed_.wait(lock, [&] { return closed_ || sent_ - released_ < slots; });
    return closed_ ? nullptr : &ring_.at(sent_ % slots);
  }

  void send() {
    change([&] { ++sent_; });
  }

  /// Waits for a slot to read. Null once the relay is closed and drained.
  const Slot* next() {
    std::unique_lock lock{mutex_};
    changed_.wait(lock, [&] { return closed_ || released_ < sent_; });
    return released_ < sent_ ? &ring_.at(released_ % slots) : nullptr;
  }

  void release() {
    change([&] { ++released_; });
  }

  void close() {
    change([&] { closed_ = true; });
  }

  /// How many slots wait to be read.
  std::size_t backlog() {
    const std::lock_guard lock{mutex_};
    return sent_ - released_;
  }

 private:
  template <class Change>
  void change(const Change& make) {
    const std::lock_guard lock{mutex_};
    make();
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::array<Slot, slots> ring_;
  std::size_t sent_ = 0;
  std::size_t released_ = 0;
  bool closed_ = false;
};

}  // namespace tipstaff::replay
