// A small HTTP server for the daemon's own listeners: whole requests in, whole responses out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "actors/quota.hpp"
#include "adapters/net/socket.hpp"
#include "adapters/os/waiting_room.hpp"
#include "kernel/base/limits.hpp"
#include "schemas/terms.values.hpp"

namespace tipstaff::io {

class Stream;

enum class HttpStatus : std::uint16_t {
  ok = 200,
  bad_request = 400,
  unauthorized = 401,
  forbidden = 403,
  not_found = 404,
  method_not_allowed = 405,
  conflict = 409,
  too_large = 413,
  unprocessable = 422,
  too_many_requests = 429,
  bad_gateway = 502,
  unavailable = 503,
};

HttpStatus status_for(RefusalCode code);

using WebFields = std::vector<std::pair<std::string, std::string>>;

struct WebRequest {
  std::string method;
  /// Without the query, and still percent-encoded.
  std::string path;
  /// With its "?", and still percent-encoded. Empty for none.
  std::string query;
  /// Names are in lower case.
  WebFields fields;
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
  WebFields fields;

  /// For an upgrade or a stream. When it is set the server sends nothing, gives it the connection
  /// with whatever followed the request still buffered, and closes that once it has ended. The
  /// request lives until then.
  std::function<Task<>(Stream&)> take_over;
};

/// `{"error": message}`
WebResponse problem(HttpStatus status, std::string_view message);

/// What a request may make the server hold, which its head decides.
struct WebTerms {
  std::size_t largest_body = 256 * kibibyte;
  /// For a larger one. Otherwise it gets 413.
  std::optional<WebResponse> if_larger;

  /// Parts of an agent's quotas, which are empty at first.
  struct Shares {
    actors::Share request;
    actors::Share body;
    actors::Share reply;
  };
  /// Empty for a stranger.
  std::optional<Shares> shares;
};

struct WebService {
  /// For the daemon's output, as in "the console".
  std::string_view name;

  /// The request outlives the task.
  std::function<Task<WebResponse>(const WebRequest&)> answer;

  /// Sees each request before its body is read.
  std::function<WebTerms(const WebRequest&)> terms = [](const WebRequest&) { return WebTerms{}; };
  /// Whole lines, which every response gets.
  std::string_view fields;

  /// Whether an answer is cancelled when its client leaves.
  bool cancels = false;

  /// Bounds the connections that wait for a request, of which the oldest makes room for a new one.
  /// It also bounds the requests under way that are counted against no agent.
  std::size_t most_connections = 256;
};

/// Serves until it is destroyed, which closes its connections and cancels their answers.
class WebServer {
 public:
  WebServer(Socket listener, WebService service);

 private:
  Task<> accept_all();
  Task<> serve_connection(Socket socket);
  Task<bool> serve_request(Stream& stream);

  Socket listener_;
  WebService service_;
  os::WaitingRoom waiting_;
  actors::Quota strangers_requests_;
  Tasks connections_;
  Tasks accepting_;
};

}  // namespace tipstaff::io
