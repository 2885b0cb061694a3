#include "adapters/store/worker.hpp"

#include <utility>

namespace tipstaff::store {

Worker::Worker() : thread_{[this] { run(); }} {}

Worker::~Worker() {
  {
    const std::lock_guard lock{mutex_};
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void Worker::post(std::function<void()> job) {
  {
    const std::lock_guard lock{mutex_};
    jobs_.push_back(std::move(job));
  }
  changed_.notify_all();
}

void Worker::wait_until_idle() {
  std::unique_lock lock{mutex_};
  changed_.wait(lock, [this] { return jobs_.empty(); });
}

void Worker::run() {
  std::unique_lock lock{mutex_};
  while (true) {
    changed_.wait(lock, [this] { return stopping_ || !jobs_.empty(); });
    if (jobs_.empty()) return;

    std::function<void()> job = std::move(jobs_.front());
    lock.unlock();
    job();
    job = nullptr;
    lock.lock();

    jobs_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace tipstaff::store
