// One request to a streamable HTTP server, with the messages that come back.
#pragma once

#include <curl/curl.h>

#include <memory>
#include <string>
#include <vector>

#include "adapters/mcp/lines.hpp"

namespace tipstaff::mcp {

struct HttpRequest {
  std::string method;
  std::string url;
  std::vector<std::string> headers;
  std::string body;
};

/// It is under way from its construction to its destruction. curl takes the proxy from the
/// environment.
class HttpExchange {
 public:
  /// `take` gets each event of a stream as it comes, and any other body at `end`.
  HttpExchange(CURLM* transfers, const HttpRequest& request, Sink take);
  HttpExchange(const HttpExchange&) = delete;
  HttpExchange& operator=(const HttpExchange&) = delete;
  ~HttpExchange();

  [[nodiscard]] bool is(const CURL* handle) const { return handle == handle_.get(); }
  [[nodiscard]] long status() const;
  [[nodiscard]] std::string header(const char* name) const;

  /// Call it when curl says that it is done. Gives the way in which it ended, in words.
  std::string end(CURLcode code);

 private:
  static std::size_t receive(char* bytes, std::size_t size, std::size_t count, void* self);
  void read_events(std::size_t from);

  CURLM* transfers_;
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, void (*)(CURL*)> handle_{curl_easy_init(), curl_easy_cleanup};
  Sink take_;
  std::string body_;
  std::string event_;
};

}  // namespace tipstaff::mcp
