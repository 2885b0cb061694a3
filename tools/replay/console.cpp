#include "tools/replay/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <memory>

#include "adapters/os/home.hpp"

namespace tipstaff::replay {
namespace {

class Meter {
 public:
  Meter(bool on_terminal, bool at_once) : on_terminal_{on_terminal} {
    if (!at_once) next_ = Clock::now() + interval;
  }

  ~Meter() {
    if (shown_ && on_terminal_) std::fputs("\r\033[K", stderr);
  }

  void show(std::uint64_t done, std::uint64_t total) {
    if (Clock::now() < next_) return;
    next_ = Clock::now() + interval;
    shown_ = true;

    total = std::max({total, done, std::uint64_t{1}});
    fmt::print(stderr, "{} of {} records ({}%){}", done, total, done * 100 / total,
               on_terminal_ ? "\r" : "\n");
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds interval{500};

  bool on_terminal_;
  bool shown_ = false;
  Clock::time_point next_;
};

}  // namespace

Result<std::filesystem::path> log_folder(const Invocation& invocation) {
  if (invocation.log.empty()) return os::find_home().map(&os::Home::log);

  const store::Folder inner{os::Home{invocation.log}.log()};
  return std::filesystem::exists(inner.format()) ? inner.root : invocation.log;
}

Progress progress_meter(const Invocation& invocation) {
  const bool on_terminal = ::isatty(STDERR_FILENO) != 0;
  if (!on_terminal && !invocation.progress) return {};

  return [meter = std::make_shared<Meter>(on_terminal, invocation.progress)](
             std::uint64_t done, std::uint64_t total) { meter->show(done, total); };
}

}  // namespace tipstaff::replay
