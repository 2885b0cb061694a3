// Grants: answers that reach beyond one action.
#include <algorithm>

#include "kernel/approval/scope.hpp"
#include "kernel/base/overloaded.hpp"
#include "kernel/gate/parts.hpp"
#include "kernel/machine/timing.hpp"

namespace tipstaff::gate {
namespace {

/// An action that needs an answer, as far as a grant is concerned.
struct Use {
  const Session* session;
  const Action& action;
  const std::vector<Reason>& asked;
  bool tainted;
};

bool opens(const Access& granted, const Action& action) {
  std::optional<Access> needed = approval::access_for(action);
  if (needed == granted) return true;

  // Leave to write to a host includes reading from it.
  auto* host = needed ? std::get_if<HostAccess>(&*needed) : nullptr;
  if (host != nullptr) host->writing = true;
  return needed == granted;
}

bool in_scope(const Gate& gate, const Grant& grant, const Session* session) {
  if (grant.scope == Scope::task) return session != nullptr && session->task == grant.task;
  if (grant.scope != Scope::session) return true;
  return std::ranges::any_of(lineage(gate, session),
                             [&](const Session* one) { return one->id == grant.session; });
}

bool grant_covers(const Gate& gate, const Grant& grant, const Use& use) {
  if (std::ranges::count(use.asked, Reason::floor) > 0) return false;
  return answer_covers({grant.reasons, grant.tainted}, {use.asked, use.tainted}) &&
         opens(grant.access, use.action) && in_scope(gate, grant, use.session);
}

/// Whether anything but the `leaving` sessions can still carry the task on.
bool task_goes_on(const Gate& gate, const TaskId& task, const std::set<SessionId>& leaving) {
  const auto works_on_it = [&](const auto& entry) {
    return entry.second.task == task && !leaving.contains(entry.first);
  };
  const auto parked_it = [&](const auto& entry) {
    return entry.second.question.parked && entry.second.question.task == task;
  };
  return std::ranges::any_of(gate.sessions, works_on_it) ||
         std::ranges::any_of(gate.questions, parked_it) ||
         std::ranges::any_of(gate.resumes, parked_it);
}

}  // namespace

const Grant* covering_grant(const Gate& gate, const Standing& standing, const Action& action,
                            const std::vector<Reason>& asked, Instant now) {
  const Use use{standing.session, action, asked, standing.taint.has_value()};
  for (const auto& [id, grant] : gate.grants) {
    if (now < grant.expires && grant_covers(gate, grant, use)) return &grant;
  }
  return nullptr;
}

bool can_grant(const Gate& gate, const Question& question, Scope scope) {
  if (scope == Scope::session) return gate.sessions.contains(question.session);
  if (scope == Scope::task) return task_goes_on(gate, question.task, {});
  return scope != Scope::once;
}

void give_grant(const Gate& gate, const OpenQuestion& open, Step& step) {
  const Question& question = open.question;
  const Duration life = open.scope == Scope::hour ? std::chrono::hours{1} : timing::longest_grant;
  const Grant grant{.id = open.id,
                    .access = approval::access_for(question.action).value(),
                    .scope = open.scope,
                    .session = question.session,
                    .task = question.task,
                    .reasons = question.reasons,
                    .tainted = question.taint.has_value(),
                    .given = step.now(),
                    .expires = step.now() + life};
  step.record(GrantGiven{grant});

  // Twenty requests to one new host are one thing to answer.
  for (const auto& [id, other] : gate.questions) {
    const Session* asker =
        other.origin ? &*other.origin : find_session(gate, other.question.session);
    const Use use{asker, other.question.action, other.question.reasons,
                  other.question.taint.has_value()};
    if (!other.approved && grant_covers(gate, grant, use)) {
      withdraw_question(gate, other, ApprovalStatus::granted, step);
    }
  }
  for (const auto& [attempt, waiter] : gate.waiters) {
    if (opens(grant.access, waiter.action)) reconsider_later(waiter, step);
  }
}

void end_task_grants(const Gate& gate, const std::set<SessionId>& leaving, Step& step) {
  for (const auto& [id, grant] : gate.grants) {
    if (grant.scope == Scope::task && !task_goes_on(gate, grant.task, leaving)) {
      step.record(GrantEnded{id});
    }
  }
}

void announce_lost_grant(const Gate& gate, Step& step) {
  step.notify(subject_of({}, step), Done{});
  for (const auto& [id, session] : gate.sessions)
    step.notify(id.text, Done{});
}

void on(const Gate& gate, const Revoke& input, Step& step) {
  if (!gate.grants.contains(input.grant)) {
    return step.refuse(RefusalCode::unknown, "there is no such grant: it may have ended");
  }
  step.record(GrantRevoked{input.grant});
  announce_lost_grant(gate, step);
}

void apply(Gate& gate, const GrantEvent& event, Instant /*now*/) {
  std::visit(Overloaded{
                 [&](const GrantGiven& given) { gate.grants[given.grant.id] = given.grant; },
                 [&](const GrantUsed& used) { ++gate.grants.at(used.grant).uses; },
                 [&](const auto& gone) { gate.grants.erase(gone.grant); },
             },
             event);
}

}  // namespace tipstaff::gate
