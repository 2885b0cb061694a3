// Taint. A session keeps it for life; the leases say how long it reaches the rest of the agent.
#include <fmt/core.h>

#include "kernel/base/overloaded.hpp"
#include "kernel/gate/parts.hpp"
#include "kernel/machine/timing.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::gate {
namespace {

constexpr std::size_t longest_cause = 200;

}  // namespace

std::optional<Taint> agent_taint(const Gate& gate) {
  const Taint* oldest = nullptr;
  for (const auto& [id, lease] : gate.leases) {
    if (oldest == nullptr || lease.taint.since < oldest->since) oldest = &lease.taint;
  }
  if (oldest == nullptr) return std::nullopt;
  return *oldest;
}

void take_lease(const Session& session, const Taint& taint, Step& step) {
  const LeaseId id{fmt::format("{}.{}", session.id.text, session.raises + 1)};
  step.record(TaintRaised{{id, session.id, taint}});
  step.send(lease_stream(step.agent(), id), lease::Input{lease::Open{}});
  step.notify(subject_of({}, step), Done{});
}

void keep_taint(const Session& session, Step& step) {
  if (session.taint && !session.lease) take_lease(session, *session.taint, step);
}

void on(const Gate& gate, const Raise& input, Step& step) {
  const Session* session = require_session(gate, input.session, step);
  if (session == nullptr) return;
  if (session->taint) return keep_taint(*session, step);

  take_lease(*session, {text::printable(input.cause, longest_cause), step.now(), session->id},
             step);
  reconsider_session(gate, session->id, step);
}

void on(const Gate& gate, const Lapse& input, Step& step) {
  const auto lease = gate.leases.find(input.lease);
  if (lease == gate.leases.end()) return;
  step.record(TaintLapsed{input.lease});

  // A renewal may have crossed the lapse, and a command acts without telling the gate.
  const Session* holder = find_session(gate, lease->second.session);
  if (holder != nullptr && (holder->exec || step.now() < holder->seen + timing::lease_held)) {
    take_lease(*holder, lease->second.taint, step);
  }
}

void apply(Gate& gate, const TaintEvent& event) {
  std::visit(Overloaded{
                 [&](const TaintRaised& raised) {
                   gate.leases[raised.lease.id] = raised.lease;
                   Session& session = gate.sessions.at(raised.lease.session);
                   session.taint = raised.lease.taint;
                   session.lease = raised.lease.id;
                   ++session.raises;
                 },
                 [&](const TaintLapsed& lapsed) {
                   const auto holder = gate.sessions.find(gate.leases.at(lapsed.lease).session);
                   if (holder != gate.sessions.end()) holder->second.lease.reset();
                   gate.leases.erase(lapsed.lease);
                 },
             },
             event);
}

}  // namespace tipstaff::gate
