#include "adapters/os/terminal.hpp"

#include <fcntl.h>
#include <termios.h>

#include <tuple>

#include "adapters/os/fd.hpp"
#include "adapters/os/files.hpp"

namespace tipstaff::os {

Result<std::string> ask_unseen(std::string_view prompt) {
  const Fd terminal{::open("/dev/tty", O_RDWR | O_CLOEXEC)};
  return ask_unseen(terminal.get(), prompt);
}

Result<std::string> ask_unseen(int terminal, std::string_view prompt) {
  termios usual{};
  if (::tcgetattr(terminal, &usual) != 0) return failure("there is no terminal to ask on");

  // The interrupt key ends the line instead of the process, which would leave the echo off.
  termios quiet = usual;
  quiet.c_lflag = (quiet.c_lflag | ICANON) & ~static_cast<tcflag_t>(ECHO | ISIG);
  quiet.c_iflag |= ICRNL;
  quiet.c_cc[VEOL] = usual.c_cc[VINTR];
  ::tcsetattr(terminal, TCSAFLUSH, &quiet);
  std::ignore = write_all(terminal, "the terminal", prompt);

  constexpr std::size_t longest_line = 4096;
  std::string line(longest_line, '\0');
  const ssize_t count = ::read(terminal, line.data(), line.size());
  ::tcsetattr(terminal, TCSANOW, &usual);
  std::ignore = write_all(terminal, "the terminal", "\n");

  line.resize(count > 0 ? static_cast<std::size_t>(count) : 0);
  if (!line.ends_with('\n')) return failure("nothing was entered");
  line.pop_back();
  return line;
}

}  // namespace tipstaff::os
