// What a launcher and `tipstaff-init` say to each other, over a SOCK_SEQPACKET socket.
//
// This file is also linked into the static `tipstaff-init`, so it needs only the standard library.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "adapters/os/fd.hpp"

namespace tipstaff::sandbox {

/// Where `tipstaff-init` finds its end of the channel.
constexpr int channel_descriptor = 3;

/// How `tipstaff-init enclose` exits when the host would not let it make or use namespaces.
constexpr int namespaces_refused = 3;

enum class Resource : std::uint8_t { memory, processes };

enum class Say : std::uint8_t {
  // From the sandbox.
  listener,    ///< Carries one listening socket.
  ready,       ///< Carries a pidfd of the sandbox's first process, and its mount namespace.
  terminal,    ///< Carries the master side of a new terminal, and its other side.
  stopped,     ///< The command was suspended, and every other process with it.
  exited,      ///< Every other process is gone. The value is the command's wait status.
  timed_out,   ///< Every other process is gone.
  over_limit,  ///< Every other process is gone. The value is the Resource.

  // To the sandbox.
  /// Carries a channel for the answer: the same word, with a connection to the port that the value
  /// names, if something inside listens there.
  dial,
  open_terminal,
  /// Carries standard input, output and error, and a file of NUL-terminated strings: the working
  /// folder, the number of arguments, the arguments and the environment. The value is the time
  /// limit in milliseconds, or zero.
  start,
  /// Before `start`: wait for another command after that one, if the value is not zero.
  keep,
  watch_limits,  ///< Carries a control group's memory.events and pids.events.
  resume,
  signal_command,
  signal_job,  ///< For the command's process group, as a terminal would send it.
};

struct Message {
  Say say{};
  std::int64_t value = 0;
  std::vector<os::Fd> descriptors;
};

/// Both ends are empty when no more files can be opened.
std::pair<os::Fd, os::Fd> make_channel();

/// False when the other side is gone.
bool send_message(int channel, Say say, std::int64_t value = 0,
                  std::span<const int> descriptors = {});

/// Waits for the next message. Empty when the other side is gone.
std::optional<Message> receive_message(int channel);

}  // namespace tipstaff::sandbox
