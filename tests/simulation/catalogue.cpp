#include "tests/simulation/catalogue.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "kernel/base/sha256.hpp"
#include "kernel/net/request.hpp"
#include "kernel/tool/call.hpp"

namespace tipstaff::simulation {
namespace {

Action simulated_request(std::string_view method, std::string_view url,
                         std::string_view body = {}) {
  Request request = net::parse_url(method, url).value();
  if (!body.empty()) request.body = Body{BodySeen::whole, body.size(), sha256(body)};
  return request;
}

Action simulated_call(std::string_view name, std::string_view arguments) {
  return tool::describe_call(name, arguments).action;
}

}  // namespace

PolicySource simulated_policy(bool approvals) {
  return {.path = "policy.toml",
          .text = fmt::format(R"(
network.rule = [
  {{ host = "open.test", action = "allow" }},
  {{ host = "clean.test", action = "allow", clean_only = true }},
  {{ host = "never.test", action = "deny" }},
]
tool = [
  {{ name = "deploy", risk = "high" }},
  {{ name = "exec", risk = "high" }},
  {{ name = "pay", risk = "high" }},
  {{ name = "mail", legs = ["private"] }},
  {{ name = "web", legs = ["untrusted"] }},
  {{ name = "send", legs = ["sink"] }},
]
approvals.enabled = {}
sandbox.private = []
)",
                              approvals)};
}

const std::vector<Deed>& deeds() {
  const auto get = [](std::string_view url) { return simulated_request("GET", url); };
  const auto post = [](std::string_view body) {
    return simulated_request("POST", "https://new.test/a", body);
  };
  static const std::vector<Deed> all{
      {.action = get("https://open.test/"), .subject = "open.test read"},
      {.action = get("https://never.test/"), .subject = "never.test read", .denied = true},
      {.action = get("https://10.0.0.1/"), .subject = "10.0.0.1 read", .denied = true},
      {.action = get("https://clean.test/"), .subject = "clean.test read", .clean_only = true},
      {.action = get("https://new.test/a"), .subject = "new.test read", .always_asks = true},
      {.action = get("https://new.test/b"), .subject = "new.test read", .always_asks = true},
      {.action = post("one"), .subject = "new.test write", .always_asks = true},
      {.action = post("two"), .subject = "new.test write", .always_asks = true},
      {.action = simulated_call("deploy", R"({"env":"test"})"),
       .subject = "deploy",
       .always_asks = true},
      {.action =
           simulated_call("deploy", fmt::format(R"({{"env":"prod","key":"{}"}})", secret_mark)),
       .subject = "deploy",
       .always_asks = true},
      {.action = simulated_call("pay", R"({"cents":1})"), .subject = "pay", .always_asks = true},
      {.action = tool::describe_call("pay", R"({"cents":999})", {.floor = true}).action,
       .subject = "pay",
       .always_asks = true,
       .floor = true},
      {.action = simulated_call("site_login", R"({"domain":"example.com"})"),
       .subject = "site_login",
       .always_asks = true,
       .floor = true},
      {.action = simulated_call("mail", "{}"), .subject = "mail", .reads_private = true},
      {.action = simulated_call("web", "{}"), .subject = "web", .reads_untrusted = true},
      {.action = simulated_call("send", "{}"), .subject = "send", .sink = true},
      {.action = simulated_call("send", "{oops"), .subject = "send", .denied = true},
  };
  return all;
}

const Deed& command_deed() {
  static const Deed deed{.action = Command{{"make"}, "/w"}, .subject = "exec", .always_asks = true};
  return deed;
}

const Deed& deed_of(const Action& action) {
  const auto* call = std::get_if<ToolCall>(&action);
  for (const Deed& deed : deeds()) {
    // A call is told by its name and arguments, not by the digest that the kernel goes by.
    const auto* known = std::get_if<ToolCall>(&deed.action);
    const bool calls = call != nullptr && known != nullptr;
    if (calls ? call->name == known->name && call->arguments == known->arguments
              : action == deed.action) {
      return deed;
    }
  }
  if (action == command_deed().action) return command_deed();
  throw std::logic_error("an action that nobody attempted");
}

}  // namespace tipstaff::simulation
