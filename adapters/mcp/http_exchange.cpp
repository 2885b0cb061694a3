#include "adapters/mcp/http_exchange.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <stdexcept>
#include <utility>

#include "kernel/text/ascii.hpp"

namespace tipstaff::mcp {

HttpExchange::HttpExchange(CURLM* transfers, const HttpRequest& request, Sink take)
    : transfers_{transfers}, take_{std::move(take)} {
  CURL* handle = handle_.get();
  if (handle == nullptr) throw std::runtime_error{"curl cannot begin a transfer"};
  for (const std::string& line : request.headers) {
    headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
  }

  curl_easy_setopt(handle, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers_.get());
  curl_easy_setopt(handle, CURLOPT_USERAGENT, "tipstaff/" TIPSTAFF_VERSION);
  curl_easy_setopt(handle, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(handle, CURLOPT_WRITEDATA, this);
  if (const char* bundle = std::getenv("SSL_CERT_FILE")) {
    curl_easy_setopt(handle, CURLOPT_CAINFO, bundle);
  }
  if (!request.body.empty()) curl_easy_setopt(handle, CURLOPT_COPYPOSTFIELDS, request.body.c_str());
  curl_multi_add_handle(transfers_, handle);
}

HttpExchange::~HttpExchange() {
  curl_multi_remove_handle(transfers_, handle_.get());
}

long HttpExchange::status() const {
  long status = 0;
  curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &status);
  return status;
}

std::string HttpExchange::header(const char* name) const {
  curl_header* found = nullptr;
  const CURLHcode code = curl_easy_header(handle_.get(), name, 0, CURLH_HEADER, -1, &found);
  return code == CURLHE_OK ? found->value : "";
}

std::size_t HttpExchange::receive(char* bytes, std::size_t size, std::size_t count, void* self) {
  auto& exchange = *static_cast<HttpExchange*>(self);
  const std::size_t searched = exchange.body_.size();
  exchange.body_.append(bytes, size * count);

  if (text::lower_case(exchange.header("Content-Type")).starts_with("text/event-stream")) {
    exchange.read_events(searched);
  }
  return exchange.body_.size() + exchange.event_.size() > longest_message ? 0 : size * count;
}

void HttpExchange::read_events(std::size_t from) {
  constexpr std::string_view data = "data:";
  for (auto end = body_.find('\n', from); end != std::string::npos; end = body_.find('\n')) {
    const std::string_view line{body_.data(), end};
    if (line.starts_with(data)) event_.append(line.substr(data.size())).append("\n");
    if (line.empty() || line == "\r") take_(std::exchange(event_, {}));
    body_.erase(0, end + 1);
  }
}

std::string HttpExchange::end(CURLcode code) {
  constexpr std::size_t longest_quoted = 600;
  if (code != CURLE_OK) return curl_easy_strerror(code);

  take_(body_);
  return fmt::format("HTTP {} {}", status(), body_.substr(0, longest_quoted));
}

}  // namespace tipstaff::mcp
