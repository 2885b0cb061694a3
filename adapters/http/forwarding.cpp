#include "adapters/http/forwarding.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "kernel/text/ascii.hpp"

namespace tipstaff::http {
namespace {

/// Room for the longest head, with every byte escaped.
constexpr std::size_t longest_error_page = mebibyte;

/// The longest run of letters and digits, which neither a URL nor HTML escapes.
std::string_view unescapable_part(std::string_view text) {
  std::string_view longest;
  while (!text.empty()) {
    const auto size = static_cast<std::size_t>(
        std::ranges::find_if_not(text, text::is_alphanumeric) - text.begin());
    if (size > longest.size()) longest = text.substr(0, size);
    text.remove_prefix(std::min(size + 1, text.size()));
  }
  return longest;
}

}  // namespace

bool expects_continue(const RequestHead& head) {
  return head.version == 11 && head.framing.has_body() &&
         head.fields.lists("Expect", "100-continue");
}

std::string host_header_for(const Request& request) {
  std::string text = net::to_string({request.host, request.port});
  if (request.port == (request.secure ? 443 : 80)) text.resize(text.rfind(':'));
  return text;
}

bool body_may_go_unread(const RequestHead& head) {
  return head.framing.has_body() && head.method != "POST" && head.method != "PUT" &&
         head.method != "PATCH";
}

std::string passable_upgrades(const RequestHead& head) {
  if (head.version != 11 || !head.fields.lists("Connection", "upgrade")) return "";
  if (body_may_go_unread(head)) return "";

  std::vector<std::string_view> protocols = head.fields.members("Upgrade");
  std::erase_if(protocols, [](std::string_view protocol) {
    const std::string_view name = protocol.substr(0, protocol.find('/'));
    return same_name(name.substr(0, 2), "h2") || same_name(name, "HTTP") || same_name(name, "TLS");
  });
  return fmt::format("{}", fmt::join(protocols, ", "));
}

Request to_be_judged(Request request, const RequestHead& head) {
  if (head.framing.has_body()) request.body = Body{.seen = BodySeen::unread};
  request.upgrade = !passable_upgrades(head).empty();
  return request;
}

void offer_upgrade(Head& head, std::string protocols) {
  head.fields.set("Connection", "Upgrade");
  head.fields.set("Upgrade", std::move(protocols));
}

void address_to(const ParentProxy& parent, const Request& request, RequestHead& head) {
  head.target = "http://" + host_header_for(request) + (head.target == "*" ? "" : head.target);
  if (!parent.authorization.empty()) head.fields.set("Proxy-Authorization", parent.authorization);
}

io::Task<bool> betrays(const ParentProxy& parent, const ResponseHead& response, Inflow& body) {
  if (parent.authorization.empty() || response.status < 400) co_return false;
  if (response.fields.find("X-Squid-Error") != nullptr) co_return true;

  const Received<void> held = co_await body.hold(longest_error_page);
  std::string text = response.reason;
  write_fields(text, response.fields);
  text += body.held();

  const std::string_view login =
      std::string_view{parent.authorization}.substr(parent.authorization.find(' '));
  co_return !held || text.find(unescapable_part(login)) != std::string::npos;
}

void follow_held_body(Head& head, Inflow& body) {
  if (head.framing.kind == Framing::Kind::length && body.complete()) {
    head.framing.length = body.held().size();
  }
}

void state_persistence(Head& head, bool persistent, bool old_peer) {
  if (!persistent) head.fields.set("Connection", "close");
  if (persistent && old_peer) head.fields.set("Connection", "keep-alive");
}

}  // namespace tipstaff::http
