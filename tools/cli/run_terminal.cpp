#include "tools/cli/run_terminal.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>

namespace tipstaff::cli {
namespace {

int first_terminal() {
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO, STDIN_FILENO}) {
    if (::isatty(stream) != 0) return stream;
  }
  return -1;
}

bool in_foreground() {
  const pid_t group = ::tcgetpgrp(STDIN_FILENO);
  // A terminal that does not control this process has no background.
  return group < 0 || group == ::getpgrp();
}

/// Another program may have left the terminal non-blocking.
void write_to_screen(int screen, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto written = ::write(screen, bytes.data(), bytes.size());
    if (written < 0 && errno != EAGAIN && errno != EINTR) return;
    if (written > 0) bytes.remove_prefix(written);
    pollfd writable{.fd = screen, .events = POLLOUT};
    if (!bytes.empty()) ::poll(&writable, 1, -1);
  }
}

}  // namespace

bool TerminalRelay::needed() {
  return first_terminal() >= 0;
}

TerminalRelay::TerminalRelay(sandbox::PrivateTerminal inner)
    : inner_{std::move(inner)},
      screen_{first_terminal()},
      has_keyboard_{::isatty(STDIN_FILENO) != 0},
      interactive_{has_keyboard_ && screen_ == STDOUT_FILENO} {
  ::fcntl(inner_.master.get(), F_SETFL, O_NONBLOCK);

  // From the background, the modes would be those of the shell's line editor.
  ::tcgetattr(in_foreground() ? screen_ : inner_.slave.get(), &modes_);
  termios modes = modes_;
  if (!interactive_) {
    modes.c_lflag &= ~ECHO;
    modes.c_oflag &= ~OPOST;
  }
  ::tcsetattr(inner_.slave.get(), TCSANOW, &modes);
  claim();
}

void TerminalRelay::stand_in(std::array<int, 3>& streams) const {
  for (int& stream : streams) {
    if (::isatty(stream) != 0) stream = inner_.slave.get();
  }
}

void TerminalRelay::claim() {
  winsize size{};
  if (::ioctl(screen_, TIOCGWINSZ, &size) == 0) ::ioctl(inner_.master.get(), TIOCSWINSZ, &size);

  reading_ = has_keyboard_ && in_foreground();
  termios modes{};
  if (!reading_ || !interactive_ || ::tcgetattr(STDIN_FILENO, &modes) != 0) return;
  if (!to_restore_) to_restore_ = modes;
  ::cfmakeraw(&modes);
  ::tcsetattr(STDIN_FILENO, TCSANOW, &modes);
}

void TerminalRelay::release() {
  // Bounded, because the rest of a suspended command's sandbox may still be writing.
  for (int reads = 0; reads < 64 && show_output(); ++reads) {
  }
  if (to_restore_ && in_foreground()) ::tcsetattr(STDIN_FILENO, TCSANOW, &*to_restore_);
  to_restore_.reset();
  reading_ = suspend_typed_ = false;
}

std::array<pollfd, 2> TerminalRelay::interests() const {
  const short wanted = typed_.empty() ? POLLIN : POLLIN | POLLOUT;
  return {{{.fd = reading_ && typed_.empty() ? STDIN_FILENO : -1, .events = POLLIN},
           {.fd = inner_.master.get(), .events = wanted}}};
}

void TerminalRelay::relay(const pollfd& user, const pollfd& sandbox) {
  if ((user.revents & (POLLHUP | POLLERR | POLLNVAL)) != 0) {
    // The window was closed. Closing the master passes the hangup on.
    has_keyboard_ = reading_ = false;
    inner_.master.reset();
    return;
  }
  if (user.revents != 0) read_keyboard();

  if (!typed_.empty()) {
    const auto taken = ::write(inner_.master.get(), typed_.data(), typed_.size());
    if (taken > 0) typed_.erase(0, taken);
  }
  if (sandbox.revents != 0) show_output();
}

void TerminalRelay::read_keyboard() {
  std::array<char, 4096> bytes{};
  const auto size = ::read(STDIN_FILENO, bytes.data(), bytes.size());
  if (size > 0) typed_.assign(bytes.data(), size);
  if (size == 0) typed_.assign(1, static_cast<char>(modes_.c_cc[VEOF]));
  if (size < 0 && errno != EAGAIN && errno != EINTR) reading_ = false;
  suspend_typed_ = typed_.find(static_cast<char>(modes_.c_cc[VSUSP])) != std::string::npos;
}

bool TerminalRelay::show_output() {
  std::array<char, 16384> bytes{};
  const auto size = ::read(inner_.master.get(), bytes.data(), bytes.size());
  if (size > 0) write_to_screen(screen_, {bytes.data(), static_cast<std::size_t>(size)});
  return size > 0;
}

}  // namespace tipstaff::cli
