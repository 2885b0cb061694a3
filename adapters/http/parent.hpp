// A company's proxy, through which allowed traffic goes on.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernel/net/address.hpp"
#include "kernel/net/host.hpp"

namespace tipstaff::http {

struct ParentProxy {
  /// Whether traffic for this host goes through it. That for this machine's loopback never does.
  [[nodiscard]] bool serves(const Host& host) const;

  /// Adds a host to reach directly, as NO_PROXY spells it: a name with all under it, an address, a
  /// CIDR block, or "*".
  Result<void> exempt(std::string_view pattern);

  net::Endpoint endpoint;
  /// The value of Proxy-Authorization, if any. It goes to the parent and nowhere else.
  std::string authorization;
  std::vector<Host> direct_names;
  std::vector<net::Range> direct_ranges;
  bool all_direct = false;
};

/// "http://user:password@host:port". A failure never quotes the credentials.
Result<ParentProxy> parse_parent(std::string_view url);

}  // namespace tipstaff::http
