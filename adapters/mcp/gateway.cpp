// Where each message goes.
#include "adapters/mcp/gateway.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/text/printable.hpp"

namespace tipstaff::mcp {
namespace {

constexpr std::size_t most_open_requests = 4096;

}  // namespace

Gateway::Gateway(actors::ToolGate& gate, GatewayOptions options, Outlets outlets)
    : gate_{gate},
      options_{std::move(options)},
      to_{std::move(outlets)},
      catalogue_{gate, options_.server} {}

void Gateway::from_client(std::string_view line) {
  const auto all = split_line(line);
  if (!all) return to_.client(error_response({}, parse_error, "tipstaff: " + all.error()));

  for (const JsonView& json : *all) {
    if (const auto message = read_message(json)) {
      take_from_client(*message);
    } else {
      to_.client(
          error_response(id_of(json["id"]), invalid_request, "tipstaff: " + message.error()));
    }
  }
}

void Gateway::from_server(std::string_view line) {
  const auto all = split_line(line);
  if (!all) {
    return to_.person(fmt::format("tipstaff: the server wrote {}, which is dropped: {}\n",
                                  text::quote(line), all.error()));
  }

  for (const JsonView& json : *all) {
    const auto message = read_message(json);
    if (message) {
      take_from_server(*message);
      continue;
    }
    const std::string why = "tipstaff: the server's message is dropped: " + message.error();
    const std::string substitute = error_response(id_of(json["id"]), internal_error, why);
    to_.person(why + "\n");
    if (json["id"] && !json["method"]) from_server(substitute);
  }
}

void Gateway::take_from_client(const Message& message) {
  if (message.method == "notifications/cancelled") return cancel(message);

  if (message.is_request()) {
    if (open_.contains(message.id) || message.id == listing_ || message.id == "null") {
      return to_.client(error_response({}, invalid_request, "tipstaff: a request needs a new id"));
    }
    if (open_.size() >= most_open_requests) {
      const auto why = fmt::format("tipstaff: {} requests are open already", open_.size());
      return to_.client(error_response(message.id, internal_error, why));
    }
    open_[message.id] = {.asked = asked_by(message)};
  }

  if (message.method != "tools/call") return to_.server(message.whole.raw());
  if (message.is_request()) return hold(message);
  to_.person("tipstaff: a tools/call without an id is dropped\n");
}

void Gateway::cancel(const Message& notification) {
  const std::string id = id_of(notification.params["requestId"]);
  if (const auto held = std::ranges::find(held_, id, &Held::id); held != held_.end()) {
    return drop(held);
  }
  end_request(id, "the client cancelled it");
  to_.server(notification.whole.raw());
}

void Gateway::take_from_server(const Message& message) {
  if (message.is_response()) return take_response(message);
  if (message.method == "notifications/tools/list_changed") catalogue_.forget();
  to_.client(message.whole.raw());
}

void Gateway::take_response(const Message& response) {
  if (!listing_.empty() && response.id == listing_) return take_own_list(response);
  if (response.id.empty() || response.id == "null") {
    if (!response.result) to_.client(response.whole.raw());
    return;
  }

  // Some clients take "7" for 7, so an answer to no request could carry content past the gate.
  const auto open = open_.find(response.id);
  if (open == open_.end() || std::ranges::count(held_, response.id, &Held::id) > 0) return;
  const Asked asked = open->second.asked;
  const bool failed = response.error || response.result["isError"].raw() == "true";
  end_request(response.id, failed ? "the tool reported an error" : "");

  if (brings_content(asked)) return to_.client(admit(gate_, asked, response, options_.wrap));
  if (asked.method != "tools/list") return to_.client(response.whole.raw());

  const auto shown = catalogue_.learn(response);
  to_.client(shown ? *shown
                   : error_response(response.id, internal_error,
                                    "tipstaff: the tools are withheld: " + shown.error().message));
}

void Gateway::end_request(const std::string& id, const std::string& failure) {
  const auto ended = open_.extract(id);
  if (!ended || !ended.mapped().attempt) return;

  // Without this record the call shows as interrupted, which errs on the safe side.
  std::ignore = gate_.finish(*ended.mapped().attempt, failure);
}

void Gateway::close() {
  for (const auto& [id, open] : open_) {
    to_.client(error_response(id, internal_error, "tipstaff: the server has ended"));
  }
  while (!held_.empty()) {
    drop(held_.begin());
  }
  open_.clear();
}

}  // namespace tipstaff::mcp
