// The API's sockets. A Unix socket's path may be longer than `sockaddr_un` can hold.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "adapters/os/fd.hpp"
#include "kernel/base/limits.hpp"
#include "kernel/base/result.hpp"

namespace tipstaff::rpc {

/// Of a call or a reply, in bytes. It is Cap'n Proto's own default, so every client takes it.
constexpr std::size_t largest_message = 64 * mebibyte;

inline std::string over_largest_message() {
  return "a call to the daemon has at most " + std::to_string(largest_message / mebibyte) + " MiB";
}

/// Linux passes at most 253 descriptors in one message.
constexpr std::size_t listeners_per_call = 200;

/// An empty descriptor, rather than a failure, when nothing listens there.
Result<os::Fd> connect_unix(const std::filesystem::path& path);

/// Replaces whatever is at the path, so the caller must hold the daemon's lock.
Result<os::Fd> listen_unix(const std::filesystem::path& path);

/// On 127.0.0.1. Port zero takes a free one.
Result<os::Fd> listen_loopback(std::uint16_t port);

/// "127.0.0.1:PORT". An empty descriptor when nothing listens there.
Result<os::Fd> connect_loopback(std::string_view address);

bool is_tcp_listener(const os::Fd& socket);
std::uint16_t port_of(const os::Fd& socket);

}  // namespace tipstaff::rpc
