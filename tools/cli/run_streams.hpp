// The standard streams of a sandboxed command.
#pragma once

#include <poll.h>
#include <sys/types.h>

#include "adapters/os/fd.hpp"
#include "kernel/base/result.hpp"

namespace tipstaff::cli {

/// Opens /dev/null for a stream that is closed, so that no later file takes its number, and refuses
/// one that would lead out of the sandbox: a folder or a network socket. Call it first.
Result<void> check_streams();

/// Feeds standard input through a pipe when it is a file, which the command could otherwise open
/// again for writing, through /proc/self/fd.
class FileInput {
 public:
  FileInput();
  FileInput(const FileInput&) = delete;
  FileInput& operator=(const FileInput&) = delete;
  /// Leaves the file's position just after what the command has read.
  ~FileInput();

  /// What the command gets as its standard input.
  [[nodiscard]] int descriptor() const { return reader_ ? reader_.get() : STDIN_FILENO; }

  [[nodiscard]] pollfd interest() const { return {.fd = writer_.get(), .events = POLLOUT}; }
  void feed();

 private:
  os::Fd reader_;
  os::Fd writer_;
  off_t position_ = 0;
};

}  // namespace tipstaff::cli
