#include "adapters/console/views.hpp"

#include <algorithm>

#include <boost/json/array.hpp>
#include <boost/json/value.hpp>

#include "kernel/action/action.hpp"
#include "kernel/action/command_terms.hpp"
#include "kernel/approval/scope.hpp"
#include "kernel/base/base64.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/net/request.hpp"
#include "kernel/secret/binding.hpp"
#include "kernel/skill/terms.hpp"
#include "kernel/text/explain.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::console {
namespace {

constexpr std::size_t longest_name = 200;
constexpr std::size_t longest_listed_cause = 300;

/// Which card shows an action, and what it is listed under.
struct Heading {
  std::string_view kind;
  std::string group;
};

Heading heading_of(const Request& request) {
  return {"request", request.host.text};
}

Heading heading_of(const Connection& connection) {
  return {"connection", connection.host.text};
}

Heading heading_of(const SecretUse& use) {
  return {"secret", use.host.text};
}

Heading heading_of(const SkillSetup& /*setup*/) {
  return {"skill", "skills"};
}

Heading heading_of(const ToolCall& call) {
  return {"tool", "tool " + text::printable(call.name, longest_name)};
}

Heading heading_of(const Command& /*command*/) {
  return {"command", "sandboxed commands"};
}

Heading heading_of(const Malformed& /*malformed*/) {
  return {"malformed", "malformed actions"};
}

json::object action_view(const Request& request) {
  json::object view{
      {"method", request.method}, {"url", net::url_of(request)}, {"upgrade", request.upgrade}};
  if (request.body) {
    view["size"] = request.body->size;
    view["unseen"] = request.body->seen != BodySeen::whole;
  }
  return view;
}

json::object action_view(const Connection& connection) {
  return {{"endpoint", net::to_string(net::Endpoint{connection.host, connection.port})}};
}

json::object action_view(const SecretUse& use) {
  std::string hosts;
  for (const BoundHost& bound : secret::binding_for(use).hosts) {
    hosts += (hosts.empty() ? "" : ", ") + secret::to_string(bound);
  }
  return {{"name", use.name.text}, {"host", hosts}};
}

json::object action_view(const SkillSetup& setup) {
  json::array terms;
  for (const auto& [label, value] : skill::terms_of(setup)) {
    terms.emplace_back(json::object{{"label", label}, {"value", value}});
  }
  return {{"name", setup.name}, {"review", setup.review}, {"terms", std::move(terms)}};
}

json::object action_view(const ToolCall& call) {
  return {{"name", call.name}, {"size", call.size}, {"note", call.note}, {"server", call.server}};
}

json::object action_view(const Command& command) {
  json::array terms;
  for (const auto& [label, value] : command_terms(command)) {
    terms.emplace_back(json::object{{"label", label}, {"value", value}});
  }
  return {{"terms", std::move(terms)},
          {"arguments", json::array(command.arguments.begin(), command.arguments.end())}};
}

json::object action_view(const Malformed& /*malformed*/) {
  return {};
}

json::value taint_view(const std::optional<Taint>& taint, std::size_t limit = std::string::npos) {
  if (!taint) return nullptr;
  return json::object{{"cause", text::printable(taint->cause, limit)},
                      {"since", milliseconds_of(taint->since)}};
}

/// Without the causes of taint, which an agent may have written. The page marks those as such.
std::string reasons_alone(Question question) {
  question.taint.reset();
  question.untrusted.reset();
  return text::explain(question);
}

}  // namespace

json::object view_of(const api::Pending& pending) {
  const Question& question = pending.question;
  const Heading heading =
      std::visit([](const auto& action) { return heading_of(action); }, question.action);
  return {{"id", question.id.text},
          {"agent", pending.agent.text},
          {"kind", heading.kind},
          {"group", heading.group},
          {"summary", pending.summary},
          {"asked", milliseconds_of(question.asked)},
          {"deadline", milliseconds_of(question.deadline)},
          {"parked", question.parked},
          {"tainted", question.taint.has_value()},
          {"floor", std::ranges::count(question.reasons, Reason::floor) > 0}};
}

json::object view_of(const api::Detail& detail) {
  const Question& question = detail.pending.question;
  json::object view = view_of(detail.pending);
  view["action"] = std::visit([](const auto& one) { return action_view(one); }, question.action);
  view["content"] = detail.content ? json::value(base64(*detail.content)) : json::value();
  view["digest"] = hex(question.digest);
  view["session"] = question.session.text;
  view["why"] = reasons_alone(question);
  view["taint"] = taint_view(question.taint);
  view["untrusted"] = taint_view(question.untrusted);
  view["reruns"] = detail.pending.reruns;

  const auto access = approval::access_for(question.action);
  view["access"] = access ? approval::describe(*access) : "";

  json::array& scopes = view["scopes"].emplace_array();
  for (const Scope scope : detail.pending.scopes) {
    scopes.emplace_back(approval::word_for(scope));
  }
  return view;
}

json::object view_of(const api::HeldGrant& held) {
  const Grant& grant = held.grant;
  return {{"id", grant.id.text},
          {"agent", held.agent.text},
          {"access", approval::describe(grant.access)},
          {"scope", approval::word_for(grant.scope)},
          {"tainted", grant.tainted},
          {"given", milliseconds_of(grant.given)},
          {"expires", milliseconds_of(grant.expires)},
          {"uses", grant.uses}};
}

json::object view_of(const api::SessionState& session) {
  return {{"id", session.id.text},
          {"agent", session.agent.text},
          {"opened", milliseconds_of(session.opened)},
          {"command", session.command ? summary_of(*session.command) : ""},
          {"parent", session.parent.value_or(SessionId{}).text},
          {"unattended", session.unattended},
          {"taint", taint_view(session.taint, longest_listed_cause)},
          {"untrusted", taint_view(session.untrusted, longest_listed_cause)},
          {"external", session.budget.external},
          {"total", session.budget.total}};
}

json::object view_of(const HistoryEntry& entry) {
  return {{"seq", entry.seq},          {"time", milliseconds_of(entry.time)},
          {"agent", entry.agent.text}, {"kind", entry.kind},
          {"title", entry.title},      {"note", entry.note}};
}

}  // namespace tipstaff::console
