// The little HTTP that the console needs: whole requests in, whole responses out.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "adapters/net/socket.hpp"

namespace tipstaff::console {

enum class HttpStatus : std::uint16_t {
  ok = 200,
  bad_request = 400,
  unauthorized = 401,
  forbidden = 403,
  not_found = 404,
  method_not_allowed = 405,
  conflict = 409,
  too_large = 413,
  too_many_requests = 429,
  unavailable = 503,
};

struct WebRequest {
  std::string method;
  /// Without the query.
  std::string path;
  /// Names are in lower case.
  std::vector<std::pair<std::string, std::string>> fields;
  std::string body;

  [[nodiscard]] bool has(std::string_view name) const;

  /// Empty unless the field is there exactly once.
  [[nodiscard]] std::string_view only(std::string_view name) const;

  /// Every value, because a page on another port can add a cookie of the same name.
  [[nodiscard]] std::vector<std::string_view> cookies(std::string_view name) const;
};

struct WebResponse {
  HttpStatus status = HttpStatus::ok;
  std::string_view type = "application/json";
  std::string body = "{}";
  /// The value of a Set-Cookie field.
  std::string cookie;
};

/// `{"error": message}`
WebResponse problem(HttpStatus status, std::string_view message);

using WebHandler = std::function<io::Task<WebResponse>(const WebRequest&)>;

/// Answers requests until the client leaves or falls silent. Every response, whatever it is, has
/// the fields that forbid framing, caching and foreign content.
io::Task<> serve_connection(io::Socket socket, WebHandler handle);

}  // namespace tipstaff::console
