#include "tools/cli/run_notices.hpp"

#include <fmt/core.h>
#include <termios.h>
#include <unistd.h>

#include "adapters/os/files.hpp"
#include "kernel/action/action.hpp"
#include "kernel/text/explain.hpp"

namespace tipstaff::cli {
namespace {

/// Beyond this many, denials would bury the command's own output.
constexpr std::size_t most_denials_told = 20;

}  // namespace

void tell(std::string_view lines) {
  termios modes{};
  const bool raw = ::tcgetattr(STDERR_FILENO, &modes) == 0 && (modes.c_oflag & OPOST) == 0;

  std::string shown;
  for (const char letter : lines) {
    if (raw && letter == '\n') shown += '\r';
    shown += letter;
  }
  // With nowhere to say it, the log still has it.
  std::ignore = os::write_all(STDERR_FILENO, "standard error", shown);
}

void Notices::note(const api::Decision& decision) {
  const auto& [action, verdict] = decision;
  if (verdict.reason != Reason::parked) tally_.add(action, verdict);
  if (verdict.outcome == Outcome::ask && verdict.reason != Reason::approved && verdict.approval &&
      questions_.insert(*verdict.approval).second) {
    tell(text::report(action, verdict));
  }
  parked_ = parked_ || verdict.reason == Reason::parked;
  if (verdict.outcome != Outcome::deny || denials_.size() > most_denials_told) return;

  const auto kind = fmt::format("{} {}", static_cast<int>(verdict.reason), summary_of(action));
  if (!denials_.insert(kind).second) return;
  tell(denials_.size() > most_denials_told
           ? "tipstaff: more was denied. To see all of it: tipstaff log\n"
           : text::report(action, verdict));
}

}  // namespace tipstaff::cli
