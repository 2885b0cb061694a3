// The jobs of `tipstaff-init`. It talks to the launcher over adapters/sandbox/channel.hpp.
#pragma once

#include <span>
#include <string>

namespace tipstaff::init {

/// On the host: makes the user and network namespaces, carries out the steps, and becomes the
/// program after "--", without capabilities. A step is "tcp ADDRESS:PORT", "udp ADDRESS:PORT" or
/// "pin LINK".
[[noreturn]] void enclose(std::span<char*> arguments);

/// On the host: makes a file read-only in the mount namespace that is open as descriptor 3.
[[noreturn]] void freeze(const char* path);

/// As PID 1: runs the launcher's command, and leaves no process behind.
[[noreturn]] void supervise();

/// Prints what failed and what errno says, and exits.
[[noreturn]] void die(const std::string& doing, int status = 1);

}  // namespace tipstaff::init
