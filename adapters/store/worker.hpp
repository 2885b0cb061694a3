#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace tipstaff::store {

/// A thread that runs jobs in order. Destroying it finishes those that are queued.
class Worker {
 public:
  Worker();
  ~Worker();

  /// The job must not throw.
  void post(std::function<void()> job);

  void wait_until_idle();

 private:
  void run();

  std::mutex mutex_;
  std::condition_variable changed_;
  /// The job that is running stays at the front.
  std::deque<std::function<void()>> jobs_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace tipstaff::store
