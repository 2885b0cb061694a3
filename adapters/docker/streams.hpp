// The standard streams of a process in a container, as the engine carries them.
#pragma once

#include <optional>
#include <string>

#include "adapters/os/fd.hpp"

namespace tipstaff::docker {

class Streams {
 public:
  struct Output {
    std::string output;
    std::string errors;
  };

  /// `early` has already been read. With a terminal there are no frames, and all is output.
  Streams(os::Fd connection, std::string early, bool terminal)
      : connection_{std::move(connection)}, unread_{std::move(early)}, terminal_{terminal} {}

  /// Takes the process's input, and is readable when `read` has something new.
  [[nodiscard]] int descriptor() const { return connection_.get(); }

  /// Waits for more. Empty at the end.
  std::optional<Output> read();

 private:
  Output take_frames();

  os::Fd connection_;
  std::string unread_;
  bool terminal_;
};

}  // namespace tipstaff::docker
