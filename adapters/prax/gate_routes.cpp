// The admin routes of Prax's egress gate. Its admin is a person, and nobody lowers taint.
#include <algorithm>

#include "actors/capabilities/person.hpp"
#include "actors/capabilities/taint_hold.hpp"
#include "adapters/prax/route.hpp"
#include "kernel/machine/timing.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::prax {
namespace {

using capabilities::Person;

constexpr std::size_t longest_reason = 200;
constexpr std::size_t longest_decider = 64;
constexpr Duration longest_ttl = std::chrono::hours{24};

io::Task<Response> raise_gate_taint(Visit& visit) {
  Body& body = visit.body;
  body.require("tainted");
  const bool tainted = body.flag("tainted").value_or(false);
  const std::string reason = body.text("reason").value_or("").substr(0, longest_reason);
  const Duration ttl = body.seconds("ttl").value_or(timing::lease_held);
  if (const auto& mistake = body.mistake()) co_return problem_of(HttpStatus::bad_request, *mistake);
  if (!tainted) {
    co_return problem_of(HttpStatus::forbidden, "taint only rises, and lapses by itself");
  }

  const std::string cause = "was tainted by its harness" + (reason.empty() ? "" : ": " + reason);
  io::Pending<Answer<void>> held;
  capabilities::hold_taint(visit.bearer(), visit.prax().agent, cause, std::min(ttl, longest_ttl),
                           held.setter());
  const auto raised = co_await held.get();
  if (!raised) co_return problem_of(raised.error());
  co_return json_response({{"tainted", true}});
}

/// Only for a route whose one role is the person's.
std::shared_ptr<Person> admin_of(const Visit& visit, const std::string& name = {}) {
  capabilities::Services& services = visit.site.services;
  const std::string place = name.empty() ? "Prax's gate" : name + " at Prax's gate";
  return capabilities::share<Person>(services, services, place);
}

/// The agent's open questions about requests and connections.
io::Task<Answer<std::vector<Question>>> traffic_questions(Visit& visit, Person& person) {
  std::vector<Question> questions;
  for (std::string after;;) {
    auto page = co_await io::call<std::vector<api::Pending>>(person, &Person::approvals, after);
    if (!page) co_return refused(page.error());
    if (page->empty()) co_return questions;

    after = page->back().question.id.text;
    for (api::Pending& pending : *page) {
      const Action& action = pending.question.action;
      const bool is_traffic =
          std::holds_alternative<Request>(action) || std::holds_alternative<Connection>(action);
      if (is_traffic && pending.agent == visit.prax().agent) {
        questions.push_back(std::move(pending.question));
      }
    }
  }
}

io::Task<Response> gate_status(Visit& visit) {
  const auto person = admin_of(visit);
  const auto questions = co_await traffic_questions(visit, *person);
  if (!questions) co_return problem_of(questions.error());
  const auto agents = co_await io::call<std::vector<api::AgentState>>(*person, &Person::agents);
  if (!agents) co_return problem_of(agents.error());

  const auto agent = std::ranges::find(*agents, visit.prax().agent, &api::AgentState::name);
  const bool tainted = agent != agents->end() && agent->taint;
  co_return json_response({{"tainted", tainted},
                           {"taint_reason", tainted ? agent->taint->cause : ""},
                           {"pending", questions->size()}});
}

boost::json::object pending_entry(const Question& question, Instant now) {
  boost::json::object entry{{"id", question.id.text},
                            {"method", nullptr},
                            {"path", nullptr},
                            {"tainted", question.taint.has_value()},
                            {"age_seconds", seconds_in(now - question.asked)},
                            {"expires_in_seconds", seconds_in(question.deadline - now)}};
  if (const auto* request = std::get_if<Request>(&question.action)) {
    entry["host"] = request->host.text;
    entry["port"] = request->port;
    entry["method"] = request->method;
    // The answer covers the query too, so whoever gives it must see that.
    entry["path"] = request->query ? request->path + "?" + *request->query : request->path;
  } else {
    const auto& connection = std::get<Connection>(question.action);
    entry["host"] = connection.host.text;
    entry["port"] = connection.port;
  }
  return entry;
}

io::Task<Response> list_pending(Visit& visit) {
  const auto person = admin_of(visit);
  const auto questions = co_await traffic_questions(visit, *person);
  if (!questions) co_return problem_of(questions.error());

  boost::json::array entries;
  for (const Question& question : *questions) {
    entries.emplace_back(pending_entry(question, visit.site.loop.now()));
  }
  co_return json_response({{"pending", entries}});
}

io::Task<Response> answer_pending(Visit& visit) {
  Body& body = visit.body;
  body.require("allow");
  const api::Answer answer{.approve = body.flag("allow").value_or(false), .scope = Scope::once};
  const auto person =
      admin_of(visit, text::printable(body.text("by").value_or(""), longest_decider));
  if (const auto& mistake = body.mistake()) co_return problem_of(HttpStatus::bad_request, *mistake);

  const auto questions = co_await traffic_questions(visit, *person);
  if (!questions) co_return problem_of(questions.error());
  const ApprovalId id{std::string{visit.parameter}};
  if (std::ranges::count(*questions, id, &Question::id) == 0) {
    co_return json_response({{"answered", false}}, HttpStatus::not_found);
  }

  const auto decided = co_await io::call<api::Pending>(*person, &Person::decide, id.text, answer);
  if (!decided) co_return problem_of(decided.error());
  co_return json_response({{"answered", true}});
}

}  // namespace

std::vector<Route> gate_routes() {
  const std::vector raisers{api::Role::taint, api::Role::agent, api::Role::person};
  const std::vector admin{api::Role::person};
  return {
      {"POST", "/taint", raisers, Takes::json, raise_gate_taint},
      {"GET", "/status", admin, Takes::nothing, gate_status},
      {"GET", "/pending", admin, Takes::nothing, list_pending},
      {"POST", "/pending/{id}", admin, Takes::json, answer_pending},
  };
}

}  // namespace tipstaff::prax
