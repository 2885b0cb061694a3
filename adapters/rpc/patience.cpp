#include "adapters/rpc/patience.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "kernel/text/time.hpp"

namespace tipstaff::rpc {
namespace {

Patience*& patience_of_thread() {
  thread_local Patience* innermost = nullptr;
  return innermost;
}

}  // namespace

Patience::Patience(Duration longest)
    : longest_{longest}, outer_{std::exchange(patience_of_thread(), this)} {}

Patience::~Patience() {
  patience_of_thread() = outer_;
}

Patience* Patience::current() {
  return patience_of_thread();
}

Duration Patience::for_next_call() const {
  return silent_ ? std::min<Duration>(longest_, std::chrono::seconds{2}) : longest_;
}

std::string Patience::note_silence() {
  silent_ = true;
  return fmt::format("the daemon has not answered for {}: it hangs, or has been stopped",
                     text::format_duration(longest_));
}

}  // namespace tipstaff::rpc
