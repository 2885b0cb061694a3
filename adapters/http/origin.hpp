// Reaching the server that an allowed attempt is for.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "adapters/http/attempt.hpp"
#include "kernel/net/host.hpp"

namespace tipstaff::http {

/// A connection to an origin. It belongs to one connection from a client, so that neither end can
/// tell the proxy is there by what is shared, and nothing is shared between sessions.
struct Origin {
  Origin(io::Socket socket, std::size_t capacity) : stream{std::move(socket), capacity} {}

  /// Whether an idle one may carry a request that was just allowed.
  [[nodiscard]] bool serves(const Request& request, const Caller& caller);

  io::Stream stream;
  net::Endpoint endpoint;
  /// The vetted address that was dialled, and the caller's epoch at the time.
  std::vector<std::string> addresses;
  std::uint64_t epoch = 0;
  /// Set when the stream leads to a parent proxy that takes whole URLs, rather than to the origin.
  const ParentProxy* forwarder = nullptr;
};

using Reached = tl::expected<std::unique_ptr<Origin>, Rejection>;

/// Resolves the name, has the addresses vetted, dials only those, and for a secure request verifies
/// the origin's certificate. The attempt must have been allowed.
io::Task<Reached> reach(Attempt& attempt);

/// Says that the parent proxy would not pass something on. Its own words are left out, since they
/// may quote the credentials.
std::string parent_refusal(unsigned status);

/// The size of a stream's buffer, which must hold the longest head.
std::size_t stream_capacity(const Limits& limits);

}  // namespace tipstaff::http
