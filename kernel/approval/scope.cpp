#include "kernel/approval/scope.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "kernel/base/overloaded.hpp"
#include "kernel/net/host.hpp"
#include "kernel/text/printable.hpp"
#include "kernel/text/toml.hpp"

namespace tipstaff::approval {
namespace {

constexpr std::array<std::string_view, 5> scope_words{"once", "task", "session", "1h", "1d"};

bool only_reads(const Request& request) {
  const std::string& method = request.method;
  return (method == "GET" || method == "HEAD" || method == "OPTIONS") && !request.body &&
         !request.upgrade;
}

}  // namespace

std::vector<Scope> scopes_for(const Question& question) {
  using enum Scope;
  const std::optional<Access> access = access_for(question.action);
  if (!access || std::ranges::count(question.reasons, Reason::floor) > 0) return {once};
  if (std::ranges::count(question.reasons, Reason::changed_tool) > 0) return {once};

  if (question.session == SessionId{}) return {once, hour, day};
  if (question.parked) return {once, task, hour, day};

  // An install makes hundreds of requests to one host, and should ask once.
  if (std::holds_alternative<HostAccess>(*access)) return {session, once, task, hour, day};
  return {once, task, session, hour, day};
}

std::optional<Access> access_for(const Action& action) {
  using Opened = std::optional<Access>;
  return std::visit(
      Overloaded{
          [](const Request& one) -> Opened {
            return HostAccess{one.host, one.port, !only_reads(one)};
          },
          [](const Connection& one) -> Opened { return HostAccess{one.host, one.port, true}; },
          [](const ToolCall& call) -> Opened { return ToolAccess{call.name, call.server}; },
          [](const Command&) -> Opened { return ToolAccess{"exec"}; },
          [](const auto&) -> Opened { return std::nullopt; },
      },
      action);
}

std::string_view word_for(Scope scope) {
  return scope_words.at(static_cast<std::size_t>(scope));
}

Result<Scope> parse_scope(std::string_view word) {
  return text::one_of<Scope>({scope_words.begin(), scope_words.end()})(word);
}

std::string describe(const Access& access) {
  if (const auto* tool = std::get_if<ToolAccess>(&access)) {
    return "the tool " + text::printable(tool->name) +
           (tool->server.empty() ? "" : " of " + text::printable(tool->server));
  }
  const auto& [host, port, writing] = std::get<HostAccess>(access);
  return fmt::format("{} {}", writing ? "reading and writing" : "reading",
                     net::to_string(net::Endpoint{host, port}));
}

}  // namespace tipstaff::approval
