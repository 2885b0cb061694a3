// The input is tried as a host, as host:port, as a block of addresses and as a URL.
#include <arpa/inet.h>

#include "kernel/net/address.hpp"
#include "kernel/net/request.hpp"
#include "tests/fuzz/targets.hpp"

namespace tipstaff::fuzz {
namespace {

void check_canonical(const Host& host) {
  require(net::parse_host(host.text) == host, "a canonical host is its own canonical form");
  if (net::is_address(host)) return;

  require(
      host.text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") == std::string::npos,
      "a name has nothing that a header or a certificate would read otherwise");
  in_addr address{};
  require(::inet_aton(host.text.c_str(), &address) == 0, "no name is an address to the C library");
}

}  // namespace

void url(std::string_view input) {
  if (const auto host = net::parse_host(input)) check_canonical(*host);

  if (const auto endpoint = net::parse_endpoint(input, 80)) {
    require(net::parse_endpoint(net::to_string(*endpoint), std::nullopt) == endpoint,
            "an endpoint is read as it was written");
  }

  if (const auto range = net::parse_range(input)) {
    require(net::covers(*range, range->base, range->port.value_or(1)), "a block covers its base");
    require(net::parse_address(net::to_string(range->base)) == range->base,
            "an address is read as it was written");
  }

  for (const std::string_view method : {"GET", "OPTIONS"}) {
    const auto request = net::parse_url(method, input);
    if (!request) continue;
    check_canonical(request->host);
    require(net::parse_url(method, net::url_of(*request)) == request,
            "the URL that a person sees names the request that was judged");
  }
}

}  // namespace tipstaff::fuzz
