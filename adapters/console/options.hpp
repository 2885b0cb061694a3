#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/base/result.hpp"
#include "schemas/scalars.hpp"

namespace tipstaff::console {

/// A reverse proxy that authenticates people. Any local program can reach the console's port and
/// write any field, so only the secret shows that a request came through the proxy.
struct Voucher {
  /// In lower case.
  std::string identity_field;
  /// Of what the proxy sends in X-Tipstaff-Proxy.
  Digest secret;
  /// Who may log in. Empty for everyone whom the proxy lets through.
  std::vector<std::string> users;
};

struct ConsoleOptions {
  /// Zero takes the port of last time, or else a free one.
  std::uint16_t port = 0;
  /// Where a reverse proxy serves the console, such as "https://tipstaff.example.com".
  std::optional<std::string> origin;
  std::optional<Voucher> voucher;
};

/// As a browser writes it in an Origin field. It must be https, unless its host is loopback.
Result<std::string> parse_origin(std::string_view written);

/// The name of a field that can carry an identity, in lower case.
Result<std::string> parse_identity_field(std::string_view written);

/// From the 64 hexadecimal digits that sha256sum prints.
Result<Digest> parse_secret_hash(std::string_view written);

}  // namespace tipstaff::console
