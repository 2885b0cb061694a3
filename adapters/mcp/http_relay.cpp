#include "adapters/mcp/http_relay.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <list>
#include <optional>

#include "adapters/mcp/http_exchange.hpp"
#include "adapters/mcp/http_headers.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::mcp {
namespace {

struct Transfer {
  /// Both are empty for the stream on which the server speaks first.
  std::string method;
  std::string id;
  bool stateless = false;
  /// Nothing may overtake it.
  bool is_barrier = false;
  bool listens = false;
  bool answered = false;
  std::optional<HttpExchange> exchange;
};

class HttpRelay {
 public:
  HttpRelay(std::string url, std::vector<std::string> headers)
      : url_{std::move(url)}, own_headers_{std::move(headers)} {}

  Result<void> run() {
    while (!input_.ended() || !waiting_.empty() || has_work()) {
      if (auto turned = turn(); !turned) return turned;
    }

    under_way_.clear();
    if (headers_.session.empty()) return {};
    begin(under_way_.emplace_back(), "DELETE", headers_.of_session(), {});
    while (has_work()) {
      std::ignore = turn();
    }
    return {};
  }

 private:
  [[nodiscard]] bool has_work() const {
    return std::ranges::any_of(under_way_,
                               [](const Transfer& one) { return !one.listens && !one.answered; });
  }

  Result<void> turn() {
    constexpr int longest_wait_ms = 60'000;

    curl_waitfd input{.fd = input_.descriptor(), .events = CURL_WAIT_POLLIN};
    curl_multi_poll(transfers_.get(), &input, input_.ended() ? 0 : 1, longest_wait_ms, nullptr);

    // curl does not pass on a hang-up.
    pollfd readable{.fd = input_.descriptor(), .events = POLLIN};
    if (::poll(&readable, 1, 0) > 0) {
      auto read = input_.read([this](std::string_view line) { waiting_.emplace_back(line); });
      if (!read) return read;
    }

    int count = 0;
    curl_multi_perform(transfers_.get(), &count);
    while (const CURLMsg* news = curl_multi_info_read(transfers_.get(), &count)) {
      conclude(news->easy_handle, news->data.result);
    }
    while (!waiting_.empty() && std::ranges::none_of(under_way_, &Transfer::is_barrier)) {
      post(waiting_.front());
      waiting_.pop_front();
    }
    return {};
  }

  void post(const std::string& line) {
    const auto message = JsonView::parse(line).and_then(read_message);
    if (!message || hangs_up_on(*message)) return;
    if (may_listen_) listen();

    Transfer& transfer = under_way_.emplace_back();
    transfer.method = message->method;
    transfer.id = message->is_request() ? message->id : "";
    transfer.stateless = !message->revision().empty();
    transfer.listens = message->method == "subscriptions/listen";
    transfer.is_barrier =
        message->method == "initialize" || message->method == "notifications/initialized";

    std::vector<std::string> headers = headers_.of(*message);
    headers.insert(headers.end(), {"Content-Type: application/json", "Expect:"});
    begin(transfer, "POST", std::move(headers), line);
  }

  /// A stateless request is cancelled by closing its stream, and by nothing else.
  bool hangs_up_on(const Message& message) {
    if (message.method != "notifications/cancelled") return false;

    const std::string id = id_of(message.params["requestId"]);
    const auto cancelled = std::ranges::find(under_way_, id, &Transfer::id);
    if (id.empty() || cancelled == under_way_.end()) return false;
    const bool stateless = cancelled->stateless;
    under_way_.erase(cancelled);
    return stateless;
  }

  void listen() {
    may_listen_ = false;
    Transfer& transfer = under_way_.emplace_back();
    transfer.listens = true;
    begin(transfer, "GET", headers_.of_session(), {});
  }

  void begin(Transfer& transfer, std::string method, std::vector<std::string> headers,
             std::string body) {
    headers.insert(headers.end(), own_headers_.begin(), own_headers_.end());
    headers.emplace_back("Accept: application/json, text/event-stream");
    transfer.exchange.emplace(
        transfers_.get(), HttpRequest{std::move(method), url_, std::move(headers), std::move(body)},
        [this, &transfer](std::string_view json) { pass_on(transfer, json); });
  }

  void pass_on(Transfer& transfer, std::string_view body) {
    for (const JsonView& json : split_line(body).value_or(std::vector<JsonView>{})) {
      const auto message = read_message(json);
      if (!message || !json["jsonrpc"]) continue;
      if (!message->is_response()) {
        write_line(STDOUT_FILENO, json.raw());
        continue;
      }
      if (transfer.id.empty()) continue;

      // An error at the level of HTTP has no id, and the client could not tell whose it is.
      write_line(STDOUT_FILENO, message->error ? json.with("id", transfer.id) : json.raw());
      transfer.answered = true;
      transfer.is_barrier = false;
      headers_.learn(transfer.method, message->result);
      if (transfer.method == "initialize") {
        headers_.session = transfer.exchange->header("Mcp-Session-Id");
      }
    }
  }

  void conclude(const CURL* handle, CURLcode code) {
    const auto transfer = std::ranges::find_if(
        under_way_, [&](const Transfer& one) { return one.exchange->is(handle); });
    const std::string ending = transfer->exchange->end(code);
    const bool accepted = transfer->exchange->status() / 100 == 2;

    if (!transfer->id.empty() && !transfer->answered) {
      const std::string why = fmt::format("tipstaff: no answer from {}: {}", url_, ending);
      write_line(STDOUT_FILENO, error_response(transfer->id, internal_error, text::printable(why)));
    }
    if (accepted && transfer->method == "notifications/initialized") listen();

    // A stream that the server has closed is opened again with the next message.
    if (accepted && transfer->listens && transfer->id.empty()) may_listen_ = true;
    under_way_.erase(transfer);
  }

  std::string url_;
  std::vector<std::string> own_headers_;
  HttpHeaders headers_;
  LineReader input_{STDIN_FILENO, "the client"};
  std::deque<std::string> waiting_;
  bool may_listen_ = false;
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> transfers_{curl_multi_init(), curl_multi_cleanup};
  std::list<Transfer> under_way_;
};

}  // namespace

Result<void> relay_to(const std::string& url, const std::vector<std::string>& headers) {
  return HttpRelay{url, headers}.run();
}

}  // namespace tipstaff::mcp
