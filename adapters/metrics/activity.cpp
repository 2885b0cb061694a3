#include "adapters/metrics/activity.hpp"

#include <array>
#include <optional>

#include "kernel/machine/leaves.hpp"

namespace tipstaff::metrics {
namespace {

/// A refusal names its limit only in its message.
constexpr auto named_limits = std::to_array<std::string_view>(
    {"approvals.max_resumes", "delegation.max_concurrent", "delegation.max_depth",
     "exec.max_concurrent", "limits.agent_backlog", "limits.agent_connections",
     "limits.connections", "limits.http_head", "limits.json_depth", "limits.pending_questions",
     "limits.sessions", "limits.tool_arguments"});
constexpr std::string_view other_limit = "other";

std::optional<std::string_view> limit_named_in(std::string_view message) {
  for (const std::string_view limit : named_limits) {
    if (message.find(limit) != std::string_view::npos) return limit;
  }
  return std::nullopt;
}

template <class Kind>
void expose_by(std::string_view label, const std::map<Kind, std::uint64_t>& counts,
               Exposition& family) {
  for (const auto& [kind, count] : counts) {
    family.sample(label, name_of(kind), count);
  }
}

}  // namespace

Activity::Activity()
    : verdicts_{{Outcome::allow, 0}, {Outcome::deny, 0}, {Outcome::ask, 0}},
      limits_{{other_limit, 0}} {
  for (const std::string_view limit : named_limits) {
    limits_[limit] = 0;
  }
}

void Activity::see(const Record& record) {
  count(record.result.reply);
  if (const auto* finish = as<gate::Finish>(record.input)) {
    bytes_sent_ += finish->bytes_sent;
    bytes_received_ += finish->bytes_received;
  }

  // A command that is settled at once has had its verdict in the gate's reply.
  const bool repeats = is<exec::Open>(record.input);
  for (const Notice& notice : record.result.notices) {
    if (!repeats && std::holds_alternative<Verdict>(notice.content)) count(notice.content);
  }

  if (record.stream.machine != Machine::exec) return;
  for (const Event& event : record.result.events) {
    if (const auto* finished = as<exec::Finished>(event)) ++endings_[finished->exit.ending];
  }
}

void Activity::count(const Reply& reply) {
  const auto* refusal = std::get_if<Refusal>(&reply);
  if (refusal != nullptr && refusal->code == RefusalCode::over_limit) {
    ++limits_[limit_named_in(refusal->message).value_or(other_limit)];
  }

  const auto* verdict = std::get_if<Verdict>(&reply);
  if (verdict == nullptr || verdict->outcome == Outcome::needs_body) return;
  if (verdict->outcome == Outcome::ask && verdict->reason == Reason::approved) return;

  ++verdicts_[verdict->outcome];
  if (verdict->outcome != Outcome::deny) return;

  ++denials_[verdict->reason];
  if (verdict->reason == Reason::over_limit) {
    ++limits_[limit_named_in(verdict->detail).value_or(other_limit)];
  } else if (verdict->reason == Reason::malformed) {
    if (const auto limit = limit_named_in(verdict->detail)) ++limits_[*limit];
  }
}

void Activity::expose(Exposition& out) const {
  expose_by(
      "outcome", verdicts_,
      out.counter("tipstaff_verdicts_total", "Verdicts. One that asks is followed by another."));
  expose_by("reason", denials_, out.counter("tipstaff_denials_total", "Verdicts that denied."));
  expose_by("ending", endings_, out.counter("tipstaff_execs_ended_total", "Commands that ended."));

  out.counter("tipstaff_limit_refusals_total", "Recorded refusals of what was over a limit.");
  for (const auto& [limit, count] : limits_) {
    out.sample("limit", limit, count);
  }

  out.counter("tipstaff_proxy_bytes_total", "Bytes of finished bodies and tunnels.")
      .sample("direction", "sent", bytes_sent_)
      .sample("direction", "received", bytes_received_);
}

void expose_state(const World& world, Exposition& out) {
  std::size_t sessions = 0;
  std::size_t grants = 0;
  for (const auto& [stream, gate] : world.gates) {
    sessions += gate.sessions.size();
    grants += gate.grants.size();
  }

  std::size_t attended = 0;
  std::size_t parked = 0;
  for (const auto& [stream, approval] : world.approvals) {
    if (approval.question && !approval.approved) ++(approval.question->parked ? parked : attended);
  }

  out.gauge("tipstaff_agents", "Agents.").sample(world.registry.agents.size());
  out.gauge("tipstaff_sessions", "Open sessions.").sample(sessions);
  out.gauge("tipstaff_grants", "Grants in force.").sample(grants);
  out.gauge("tipstaff_taint_leases", "Taint that is held or cooling.").sample(world.leases.size());
  out.gauge("tipstaff_held_requests", "Requests that wait for a person.")
      .sample(world.holds.size());
  out.gauge("tipstaff_execs", "Commands that run or wait.").sample(world.execs.size());
  out.gauge("tipstaff_pending_questions", "Questions that nobody has answered.")
      .sample("state", "attended", attended)
      .sample("state", "parked", parked);
}

}  // namespace tipstaff::metrics
