// The pipes of a command that the daemon runs. Nothing here waits.
#pragma once

#include <poll.h>

#include <array>
#include <string>

#include "adapters/sandbox/job_line.hpp"

namespace tipstaff::sandbox {

class JobStreams {
 public:
  static Result<JobStreams> open(JobLine& line);

  /// The command's ends, until `hand_over`.
  [[nodiscard]] std::array<int, 3> inner() const;
  void hand_over() { inner_ = {}; }

  void take(JobWishes& wishes);

  [[nodiscard]] std::array<pollfd, 3> interests() const;
  /// Moves what can be moved.
  void pump();

  /// Once no process is left: gives what remains in the pipes.
  void drain();

 private:
  explicit JobStreams(JobLine& line) : line_{&line} {}

  void feed();
  /// How many bytes it passed on.
  std::size_t pass_output(actors::OutputStream stream);

  JobLine* line_;
  std::array<os::Fd, 3> inner_;
  std::array<os::Fd, 3> outer_;

  std::optional<std::string> input_;
  std::size_t fed_ = 0;
  bool closing_input_ = false;
  bool output_wanted_ = false;
};

}  // namespace tipstaff::sandbox
