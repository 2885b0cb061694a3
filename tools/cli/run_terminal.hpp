// Stands between the user's terminal and a sandbox's own. The command never holds the user's, so it
// cannot type into it, or read from it once it is suspended or in the background.
#pragma once

#include <poll.h>
#include <termios.h>

#include <array>
#include <optional>
#include <string>

#include "adapters/sandbox/sandbox.hpp"

namespace tipstaff::cli {

class TerminalRelay {
 public:
  /// Whether any standard stream is a terminal.
  static bool needed();

  explicit TerminalRelay(sandbox::PrivateTerminal inner);
  TerminalRelay(const TerminalRelay&) = delete;
  TerminalRelay& operator=(const TerminalRelay&) = delete;
  ~TerminalRelay() { release(); }

  /// Replaces each stream that is a terminal with the sandbox's.
  void stand_in(std::array<int, 3>& streams) const;

  /// Copies the size, and takes the keyboard if this job is in the foreground.
  void claim();

  /// Shows what the command has left to show, and gives the terminal back as it was.
  void release();

  /// A shell does not tell a running job that it was brought to the foreground.
  [[nodiscard]] bool awaits_foreground() const { return has_keyboard_ && !reading_; }

  /// Whether the user's latest input held Ctrl-Z.
  [[nodiscard]] bool suspend_typed() const { return suspend_typed_; }

  /// The user's side and the sandbox's.
  [[nodiscard]] std::array<pollfd, 2> interests() const;
  void relay(const pollfd& user, const pollfd& sandbox);

 private:
  void read_keyboard();
  bool show_output();

  sandbox::PrivateTerminal inner_;
  int screen_;
  bool has_keyboard_;
  /// Every key goes to the sandbox. In a pipeline the user's terminal keeps its own line editing.
  bool interactive_;
  bool reading_ = false;
  bool suspend_typed_ = false;
  termios modes_{};
  std::optional<termios> to_restore_;
  std::string typed_;
};

}  // namespace tipstaff::cli
