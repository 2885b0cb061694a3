// The daemon's one thread. Asio stays out of this header, because it is slow to compile.
#pragma once

#include <functional>
#include <initializer_list>
#include <memory>

#include "actors/ports/loop.hpp"

namespace boost::asio {
class io_context;
}

namespace tipstaff::io {

/// One io_context, on which the actors, the proxy and the console all run. It must outlive them,
/// and every subscription that it gave out.
class Loop final : public actors::Loop {
 public:
  Loop();
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  ~Loop() override;

  /// Runs on the calling thread until `stop`, even when there is nothing to do. An exception from
  /// a handler comes out here, and `run` may then be called again.
  void run();

  /// Makes `run` return after the present handler. Any thread may call it.
  void stop();

  /// Calls `heard` on the loop with each of these signals that the process gets.
  [[nodiscard]] actors::Subscription on_signals(std::initializer_list<int> signals,
                                                std::function<void(int)> heard);

  void post(std::function<void()> work) override;
  [[nodiscard]] actors::Subscription at(Instant when, std::function<void()> work) override;
  [[nodiscard]] Instant now() const override;

  [[nodiscard]] boost::asio::io_context& context() { return *context_; }

 private:
  std::unique_ptr<boost::asio::io_context> context_;
};

}  // namespace tipstaff::io
