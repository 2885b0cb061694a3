// The agent's side of TeamWork's approvals: ask, check and consume. Nothing here decides one.
#include <fmt/core.h>

#include "adapters/prax/route.hpp"
#include "kernel/action/canonical_json.hpp"
#include "kernel/text/time.hpp"

namespace tipstaff::prax {
namespace {

using capabilities::Errand;

constexpr std::size_t longest_capability = 64;
constexpr std::string_view tool_prefix = "prax.tool.";

/// Prax cuts a capability at its longest, which could cut a floor's word off the tool's name.
std::string tool_of(std::string_view capability, const std::optional<std::string>& named) {
  if (!capability.starts_with(tool_prefix)) return std::string{capability};

  const std::string_view tool = capability.substr(tool_prefix.size());
  const bool was_cut = capability.size() == longest_capability && named && named->starts_with(tool);
  return was_cut ? *named : std::string{tool};
}

/// Prax asks only about what it holds to need a person, so every call is at least high risk.
Result<api::Call> call_in(Body& body, const Limits& limits) {
  const std::string capability = body.required_text("capability");
  if (capability.empty() || capability.size() > longest_capability) {
    body.refuse("capability", "must have 1 to 64 characters");
  }
  const std::string project = body.any("project_id").value_or("null");
  const std::string reason = body.text("reason").value_or("");
  const Result<Body> payload = Body::parse(body.object("payload").value_or("{}"), limits);
  if (const auto& mistake = body.mistake()) return failure(*mistake);
  if (!payload) return failure(payload.error());

  // The summary gets a key that tells the person whose words it is.
  Body bound = *payload;
  const std::string summary = bound.any("args").value_or("null");
  Body hints = *payload;
  return api::Call{
      .tool = tool_of(capability, hints.text("tool")),
      .arguments =
          fmt::format(R"({{"agents_own_summary":{},"capability":{},"payload":{},"project_id":{}}})",
                      summary, json_string(capability), bound.rest(), project),
      .traits = {.high_risk = true, .floor = hints.text("kind") == "hard_floor"},
      .note = reason};
}

/// A request that was denied at once has left no question and no ticket in the gate.
io::Task<Answer<api::Progress>> progress_of(Visit& visit, ApprovalId id) {
  const Ticket* ticket = visit.site.tickets.find(id);
  if (ticket != nullptr && ticket->verdict.outcome != Outcome::allow) {
    co_return api::Progress{.status = ApprovalStatus::denied};
  }
  io::Pending<Answer<api::Progress>> checked;
  capabilities::check_approval(visit.bearer(), visit.prax().agent, id, checked.setter());
  co_return co_await checked.get();
}

std::string_view word_for(ApprovalStatus status) {
  switch (status) {
    case ApprovalStatus::pending:
    case ApprovalStatus::expired:
      return "pending";
    case ApprovalStatus::approved:
    case ApprovalStatus::granted:
      return "approved";
    case ApprovalStatus::spent:
      return "consumed";
    case ApprovalStatus::denied:
    case ApprovalStatus::withdrawn:
      break;
  }
  return "rejected";
}

boost::json::value decider_of(const ApprovalId& id, ApprovalStatus status, const Ticket* ticket) {
  if (ticket != nullptr) {
    const std::optional<ApprovalId>& grant = ticket->verdict.grant;
    return boost::json::string{grant ? "grant:" + grant->text : "tipstaff"};
  }
  if (status == ApprovalStatus::granted) return boost::json::string{"grant:" + id.text};
  if (status == ApprovalStatus::withdrawn) return "tipstaff";
  if (word_for(status) == "pending") return nullptr;
  return "person";
}

io::Task<Response> status_of(Visit& visit, ApprovalId id) {
  const auto progress = co_await progress_of(visit, id);
  if (!progress) co_return problem_of(progress.error());

  const Ticket* ticket = visit.site.tickets.find(id);
  boost::json::object status{{"approval_id", id.text},
                             {"status", word_for(progress->status)},
                             {"decided_by", decider_of(id, progress->status, ticket)},
                             {"note", nullptr},
                             {"expired", progress->status == ApprovalStatus::expired},
                             {"expires_at", nullptr}};
  if (ticket != nullptr && !ticket->note.empty()) status["note"] = ticket->note;
  if (progress->deadline != Instant{}) {
    const std::string zoned = text::format_instant(progress->deadline);
    status["expires_at"] = zoned.substr(0, zoned.find('Z'));
  }
  co_return json_response(status);
}

io::Task<Response> request_approval(Visit& visit) {
  const Duration patience = visit.body.seconds("expires_in_seconds").value_or(Duration{});
  const auto call = call_in(visit.body, visit.site.services.limits);
  if (!call) co_return problem_of(HttpStatus::unprocessable, call.error());

  const auto errand = co_await open_errand(visit, patience);
  if (!errand) co_return problem_of(errand.error());
  const auto ruling = co_await io::call<api::Ruling>(**errand, &Errand::inquire, *call);
  if (!ruling) co_return problem_of(ruling.error());

  const Verdict& verdict = ruling->verdict;
  if (verdict.reason == Reason::malformed) {
    co_return problem_of(HttpStatus::unprocessable, verdict.detail);
  }

  const bool has_question = verdict.outcome == Outcome::ask || verdict.reason == Reason::parked;
  const ApprovalId id = has_question ? verdict.approval.value() : ApprovalId{verdict.attempt.text};
  if (!has_question) visit.site.tickets.add({id, verdict, ruling->explanation});
  co_return co_await status_of(visit, id);
}

io::Task<Response> check_approval(Visit& visit) {
  return status_of(visit, {std::string{visit.parameter}});
}

io::WebResponse unusable(std::string_view reason) {
  const boost::json::object detail{{"error", "approval_unusable"}, {"reason", reason}};
  return json_response({{"detail", detail}}, HttpStatus::conflict);
}

io::Task<Response> consume_approval(Visit& visit) {
  const auto call = call_in(visit.body, visit.site.services.limits);
  if (!call) co_return problem_of(HttpStatus::unprocessable, call.error());

  const ApprovalId id{std::string{visit.parameter}};
  const auto progress = co_await progress_of(visit, id);
  if (!progress) co_return problem_of(progress.error());
  const ApprovalStatus status = progress->status;
  if (status == ApprovalStatus::expired) co_return unusable("it is expired");
  if (word_for(status) != "approved") co_return unusable(fmt::format("it is {}", word_for(status)));

  const auto errand = co_await open_errand(visit);
  if (!errand) co_return problem_of(errand.error());
  const auto ruling = co_await io::call<api::Ruling>(**errand, &Errand::consume, id, *call);
  if (!ruling) co_return problem_of(ruling.error());
  if (ruling->verdict.reason == Reason::not_approved) {
    co_return unusable("it was given for a different action, or no longer covers this one");
  }
  if (ruling->verdict.outcome != Outcome::allow) co_return unusable(ruling->explanation);

  // Prax never says how a tool ended, so the work on record is the handing over.
  (*errand)->session().finish(ruling->verdict.attempt, "", [](const Answer<void>&) {});
  co_return json_response({{"approval_id", id.text}, {"status", "consumed"}});
}

}  // namespace

std::vector<Route> approval_routes() {
  const std::vector agent{api::Role::agent};
  return {
      {"POST", "/api/external/approvals", agent, Takes::json, request_approval},
      {"GET", "/api/external/approvals/{id}", agent, Takes::nothing, check_approval},
      {"POST", "/api/external/approvals/{id}/consume", agent, Takes::json, consume_approval},
  };
}

}  // namespace tipstaff::prax
