#include "tools/cli/secret_value.hpp"

#include <unistd.h>

#include "adapters/os/files.hpp"
#include "adapters/os/terminal.hpp"
#include "kernel/secret/placeholder.hpp"

namespace tipstaff::cli {

Result<std::string> read_secret_value(const std::string& prompt) {
  if (::isatty(STDIN_FILENO) != 0) {
    return os::ask_unseen(STDIN_FILENO, prompt + " (not shown): ");
  }

  constexpr std::size_t line_ending = 2;
  auto value = os::read_all(STDIN_FILENO, "the value", secret::longest_value + line_ending);
  if (value && value->ends_with('\n'))
    value->resize(value->size() - (value->ends_with("\r\n") ? 2 : 1));
  if (value && value->empty()) return failure("the value is empty; give it on standard input");
  return value;
}

}  // namespace tipstaff::cli
