#include "adapters/net/loop.hpp"

#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/system_timer.hpp>

namespace tipstaff::io {
namespace {

// A handler may already be queued when its subscription is dropped, so it holds only a weak
// pointer and asks that, rather than the error code, whether it is still wanted.

struct Alarm {
  boost::asio::system_timer timer;
  std::function<void()> work;
};

struct SignalWatch {
  explicit SignalWatch(boost::asio::io_context& context) : signals{context} {}

  boost::asio::signal_set signals;
  std::function<void(int)> heard;
};

void await_signal(const std::shared_ptr<SignalWatch>& watch) {
  watch->signals.async_wait([weak = std::weak_ptr{watch}](const auto& error, int signal) {
    const auto watch = weak.lock();
    if (!watch || error) return;

    await_signal(watch);
    watch->heard(signal);
  });
}

}  // namespace

// The hint of one thread lets Asio queue the loop's own work without a lock.
Loop::Loop() : context_{std::make_unique<boost::asio::io_context>(1)} {
  // Work that never finishes, so that only `stop` ends a run.
  context_->get_executor().on_work_started();
}

Loop::~Loop() = default;

void Loop::run() {
  context_->run();
  context_->restart();
}

void Loop::stop() {
  context_->stop();
}

actors::Subscription Loop::on_signals(std::initializer_list<int> signals,
                                      std::function<void(int)> heard) {
  auto watch = std::make_shared<SignalWatch>(*context_);
  watch->heard = std::move(heard);
  for (const int signal : signals) {
    watch->signals.add(signal);
  }

  await_signal(watch);
  return watch;
}

void Loop::post(std::function<void()> work) {
  boost::asio::post(*context_, std::move(work));
}

actors::Subscription Loop::at(Instant when, std::function<void()> work) {
  // The system clock counts nanoseconds, and overflows long before an Instant does.
  constexpr auto latest =
      std::chrono::floor<Duration>(std::chrono::system_clock::time_point::max());

  auto alarm = std::make_shared<Alarm>(
      Alarm{boost::asio::system_timer{*context_, std::min(when, latest)}, std::move(work)});
  alarm->timer.async_wait([weak = std::weak_ptr{alarm}](const auto& error) {
    const auto alarm = weak.lock();
    if (alarm && !error) alarm->work();
  });
  return alarm;
}

Instant Loop::now() const {
  return std::chrono::floor<Duration>(std::chrono::system_clock::now());
}

}  // namespace tipstaff::io
