#include "tools/cli/exec_signals.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <tuple>

namespace tipstaff::cli {
namespace {

constexpr std::array ending_signals{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

// NOLINTNEXTLINE(*-avoid-non-const-global-variables): a handler can reach nothing else
volatile std::sig_atomic_t caught_signals_pipe = -1;

void note_ending_signal(int number) {
  const auto byte = static_cast<unsigned char>(number);
  std::ignore = ::write(caught_signals_pipe, &byte, 1);
}

/// As under `nohup`.
bool stays_ignored(int number) {
  struct sigaction present{};
  return number == SIGHUP && ::sigaction(number, nullptr, &present) == 0 &&
         present.sa_handler == SIG_IGN;
}

}  // namespace

EndingSignals::EndingSignals() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) return;
  reading_.reset(ends[0]);
  writing_.reset(ends[1]);
  caught_signals_pipe = writing_.get();

  struct sigaction once{};
  once.sa_handler = note_ending_signal;
  once.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int number : ending_signals) {
    if (!stays_ignored(number)) ::sigaction(number, &once, nullptr);
  }
}

EndingSignals::~EndingSignals() {
  for (const int number : ending_signals) {
    if (!stays_ignored(number)) std::signal(number, SIG_DFL);
  }
}

std::optional<int> EndingSignals::take() const {
  unsigned char number = 0;
  if (::read(reading_.get(), &number, 1) != 1) return std::nullopt;
  return number;
}

}  // namespace tipstaff::cli
