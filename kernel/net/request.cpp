// A target is only split here, not validated as a URI: clients send `|`, `{`, `[` and raw UTF-8,
// which RFC 3986 parsers refuse, and the origin must get them as they were sent.
#include "kernel/net/request.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::net {
namespace {

constexpr std::size_t longest_method = 64;

std::uint16_t scheme_port(bool secure) {
  return secure ? 443 : 80;
}

struct Target {
  /// Set, like `secure`, only by a whole URL.
  std::optional<Endpoint> endpoint;
  bool secure = false;
  std::string_view path_and_query;
};

Result<Target> split_url(std::string_view url) {
  const std::size_t mark = url.find("://");
  const std::string scheme = text::lower_case(url.substr(0, mark));
  const bool secure = scheme == "https" || scheme == "wss";
  if (mark == std::string_view::npos || !(secure || scheme == "http" || scheme == "ws")) {
    return failure(fmt::format("{} does not start with http:// or https://", text::quote(url)));
  }

  const std::string_view rest = url.substr(mark + 3);
  const std::string_view authority = rest.substr(0, rest.find_first_of("/?"));
  if (text::has_any_of(authority, "@")) return failure("the URL has a user name before its host");

  auto endpoint = parse_endpoint(authority, scheme_port(secure));
  if (!endpoint) return failure(endpoint.error());
  return Target{std::move(*endpoint), secure, rest.substr(authority.size())};
}

Result<Target> split_target(const RequestClaims& claims) {
  const auto is_blank = [](char c) { return c == ' ' || text::is_control(c); };
  if (std::ranges::any_of(claims.target, is_blank)) {
    return failure("the URL has a space or a control character that is not percent-encoded");
  }
  if (text::has_any_of(claims.target, "#")) return failure("the request's target has a fragment");
  if (claims.target == "*" && claims.method != "OPTIONS") {
    return failure("only OPTIONS can have the target *");
  }

  if (claims.target == "*" || claims.target.starts_with('/')) {
    return Target{.secure = claims.secure, .path_and_query = claims.target};
  }
  return split_url(claims.target);
}

tl::unexpected<std::string> disagreement(std::string_view claim, std::string_view named,
                                         const Endpoint& destination) {
  return failure(fmt::format("{} names {}, but the request goes to {}", claim,
                             text::printable(named, 300), to_string(destination)));
}

Result<Endpoint> destination_of(const RequestClaims& claims, const Target& target) {
  if (claims.tunnel) return *claims.tunnel;
  if (target.endpoint) return *target.endpoint;
  if (claims.host_header) return parse_endpoint(*claims.host_header, scheme_port(target.secure));
  return failure("the request names no host");
}

Result<void> check_agreement(const RequestClaims& claims, const Target& target,
                             const Endpoint& destination) {
  if (target.endpoint && *target.endpoint != destination) {
    return disagreement("the URL", to_string(*target.endpoint), destination);
  }
  if ((claims.tunnel || claims.secure) && target.secure != claims.secure) {
    return failure("the URL's scheme is not that of the connection");
  }

  if (claims.server_name) {
    const auto named = parse_host(*claims.server_name);
    if (!named || *named != destination.host) {
      return disagreement("the TLS server name (SNI)", *claims.server_name, destination);
    }
  }

  if (claims.host_header) {
    const auto named = parse_endpoint(*claims.host_header, destination.port);
    if (!named || *named != destination) {
      return disagreement("the Host header", *claims.host_header, destination);
    }
  }
  return {};
}

}  // namespace

bool is_method(std::string_view text) {
  const auto in_token = [](char c) {
    return text::is_alphanumeric(c) || text::has_any_of({&c, 1}, "!#$%&'*+-.^_`|~");
  };
  return !text.empty() && text.size() <= longest_method && std::ranges::all_of(text, in_token);
}

Result<Request> parse_request(const RequestClaims& claims) {
  if (!is_method(claims.method)) {
    return failure(fmt::format("{} is not an HTTP method", text::quote(claims.method)));
  }
  if (text::upper_case(claims.method) == "CONNECT") {
    return failure("CONNECT takes host:port, and only at the start of a connection to the proxy");
  }

  const auto target = split_target(claims);
  if (!target) return failure(target.error());

  auto destination = destination_of(claims, *target);
  if (!destination) return failure(destination.error());
  if (auto agreed = check_agreement(claims, *target, *destination); !agreed) {
    return failure(agreed.error());
  }

  const std::size_t mark = target->path_and_query.find('?');
  Request request{.method = std::string{claims.method},
                  .secure = target->secure,
                  .host = std::move(destination->host),
                  .port = destination->port,
                  .path = std::string{target->path_and_query.substr(0, mark)}};
  if (mark != std::string_view::npos) request.query = target->path_and_query.substr(mark + 1);

  // RFC 9112, 3.2.4: this is how "OPTIONS *" is sent through a proxy.
  const bool whole_server = request.method == "OPTIONS" && !request.query;
  if (request.path.empty()) request.path = whole_server ? "*" : "/";
  return request;
}

Result<Request> parse_url(std::string_view method, std::string_view url) {
  // A client keeps the fragment to itself.
  url = url.substr(0, url.find('#'));
  if (const auto target = split_url(url); !target) return failure(target.error());
  return parse_request({.method = method, .target = url});
}

std::string url_of(const Request& request) {
  std::string authority = to_string(Endpoint{request.host, request.port});
  if (request.port == scheme_port(request.secure)) authority.resize(authority.rfind(':'));

  std::string url = (request.secure ? "https://" : "http://") + authority;
  if (request.path != "*") url += request.path;
  if (request.query) url += "?" + *request.query;
  return url;
}

}  // namespace tipstaff::net
