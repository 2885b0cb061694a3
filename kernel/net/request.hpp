// From what a client sent to the request that is judged, and back to text.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kernel/net/host.hpp"
#include "schemas/terms.values.hpp"

namespace tipstaff::net {

/// Everything that a client said about where a request goes.
struct RequestClaims {
  std::string_view method;
  /// From the request line: a path, a whole URL, or "*".
  std::string_view target;
  std::optional<std::string_view> host_header;
  /// Where the connection was opened to, when the request came through a tunnel.
  std::optional<Endpoint> tunnel;
  /// The tunnel carries TLS.
  bool secure = false;
  /// The TLS server name, when the client sent one.
  std::optional<std::string_view> server_name;
};

/// Fails unless the tunnel, the server name, the target and the Host header all agree.
/// A Host header without a port agrees with any port. The result has no body.
Result<Request> parse_request(const RequestClaims& claims);

/// Whether it is an HTTP token of a sensible length.
bool is_method(std::string_view text);

/// For an http or https URL that a person typed.
Result<Request> parse_url(std::string_view method, std::string_view url);

/// The whole URL, without the port when it is the scheme's own.
std::string url_of(const Request& request);

}  // namespace tipstaff::net
