// The jobs of `tipstaff-init`. It talks to the launcher over adapters/sandbox/channel.hpp.
#pragma once

#include <span>
#include <string>

#include "tools/init/limit_watch.hpp"

namespace tipstaff::init {

/// On the host: makes the user and network namespaces, carries out the steps, and becomes the
/// program after "--", without capabilities. A step is "tcp ADDRESS:PORT", "udp ADDRESS:PORT" or
/// "pin LINK".
[[noreturn]] void enclose(std::span<char*> arguments);

/// On the host: makes a file read-only in the mount namespace that is open as descriptor 3.
[[noreturn]] void freeze(const char* path);

/// As PID 1 of a container: carries out the steps, and supervises. First come those of the form
/// "same PATH IDENTITY", then "call SOCKET", and then "tcp" and "udp" as above.
[[noreturn]] void contain(std::span<char*> arguments);

/// On the host: listens at each "ADDRESS:PORT", and supervises without any wall.
[[noreturn]] void stay_unconfined(std::span<char*> endpoints);

/// Runs the launcher's commands, and leaves no process behind. `if_missing` is the advice for a
/// program that is not found.
[[noreturn]] void supervise(LimitWatch limits, const char* if_missing);

/// Makes a socket at "ADDRESS:PORT", and sends it to the launcher.
void hand_over_listener(int type, const std::string& endpoint);

/// Prints what failed and what errno says, and exits.
[[noreturn]] void die(const std::string& doing, int status = 1);

}  // namespace tipstaff::init
