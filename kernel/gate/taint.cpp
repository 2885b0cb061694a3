// The two legs that a session acquires, and keeps for life. Leases say how long the private one,
// taint, reaches the rest of the agent.
//
// A leg spreads through the whole family, upwards too: a delegate's result goes back to its parent,
// so a parent could otherwise read private data through a delegate and stay clean.
#include <fmt/core.h>

#include <algorithm>

#include "kernel/base/overloaded.hpp"
#include "kernel/gate/parts.hpp"
#include "kernel/machine/timing.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::gate {
namespace {

constexpr std::size_t longest_cause = 200;

void take_lease(const Session& session, const Taint& taint, Step& step) {
  const LeaseId id{fmt::format("{}.{}", session.id.text, session.raises + 1)};
  step.record(TaintRaised{{id, session.id, taint}});
  step.send(lease_stream(step.agent(), id), lease::Input{lease::Open{}});
  step.notify(subject_of({}, step), Done{});
}

/// It is outside the limit on sessions, because nothing may stand in the way of a raise.
Session open_taint_hold(const SessionId& id, Step& step) {
  const Session hold{
      .id = id, .opened = step.now(), .seen = step.now(), .root = id, .task = {id.text}};
  step.record(SessionOpened{hold});
  return hold;
}

}  // namespace

bool is_taint_hold(const Session& session) {
  return session.holds_until != Instant{};
}

std::optional<Taint> agent_taint(const Gate& gate) {
  const Taint* oldest = nullptr;
  for (const auto& [id, lease] : gate.leases) {
    if (oldest == nullptr || lease.taint.since < oldest->since) oldest = &lease.taint;
  }
  if (oldest == nullptr) return std::nullopt;
  return *oldest;
}

void keep_taint(const Session& session, Step& step) {
  if (session.taint && !session.lease) take_lease(session, *session.taint, step);
}

void raise_private(const Gate& gate, const Session& session, const Taint& taint, Step& step) {
  for (const auto& [id, member] : gate.sessions) {
    if (member.root != session.root || member.taint) continue;
    take_lease(member, taint, step);
    reconsider_session(gate, id, step);
  }
}

void raise_untrusted(const Gate& gate, const Session& session, const Taint& untrusted, Step& step) {
  for (const auto& [id, member] : gate.sessions) {
    if (member.root == session.root && !member.untrusted) step.record(UntrustedSeen{id, untrusted});
  }
}

void on(const Gate& gate, const Raise& input, Step& step) {
  const Session* session = require_session(gate, input.session, step);
  if (session == nullptr) return;
  keep_taint(*session, step);

  const Taint leg{text::printable(input.cause, longest_cause), step.now(), session->id};
  if (input.untrusted) return raise_untrusted(gate, *session, leg, step);
  raise_private(gate, *session, leg, step);
}

void on(const Gate& gate, const HoldTaint& input, Step& step) {
  const auto found = std::ranges::find_if(
      gate.sessions, [](const auto& entry) { return is_taint_hold(entry.second); });
  const bool is_new = found == gate.sessions.end();
  if (is_new && (input.session == SessionId{} || gate.sessions.contains(input.session))) {
    return step.refuse(RefusalCode::conflict, "a session needs a new id");
  }

  const Session hold = is_new ? open_taint_hold(input.session, step) : found->second;
  const Instant until = step.now() + input.duration;
  if (is_new || until > hold.holds_until) step.record(TaintHeld{hold.id, until});

  const std::string cause = text::printable(input.cause, longest_cause);
  if (is_new) take_lease(hold, {cause, step.now(), hold.id}, step);

  // A lease reaches only the sessions that open after it.
  for (const auto& [id, session] : gate.sessions) {
    if (session.taint) continue;
    take_lease(session, {cause, step.now(), id}, step);
    reconsider_session(gate, id, step);
  }
}

void on(const Gate& gate, const Lapse& input, Step& step) {
  const auto lease = gate.leases.find(input.lease);
  if (lease == gate.leases.end()) return;
  step.record(TaintLapsed{input.lease});

  // A renewal may have crossed the lapse, a command acts without telling the gate, and nobody
  // renews a hold.
  const Session* holder = find_session(gate, lease->second.session);
  if (holder == nullptr) return;
  if (holder->exec || is_taint_hold(*holder) || step.now() < holder->seen + timing::lease_held) {
    take_lease(*holder, lease->second.taint, step);
  }
}

void apply(Gate& gate, const TaintEvent& event, Instant /*now*/) {
  std::visit(
      Overloaded{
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
          [&](const TaintHeld& held) { gate.sessions.at(held.session).holds_until = held.until; },
          [&](const UntrustedSeen& seen) {
            gate.sessions.at(seen.session).untrusted = seen.untrusted;
          },
      },
      event);
}

}  // namespace tipstaff::gate
