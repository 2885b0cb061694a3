#include "actors/capabilities/news.hpp"

namespace tipstaff::capabilities {
namespace {

constexpr std::size_t most_unheard = 256;
constexpr std::size_t most_allowed = 64;

}  // namespace

NewsDesk::NewsDesk(AgentName agent, SessionId session, AttemptId exec, Command command)
    : agent_{std::move(agent)},
      session_{std::move(session)},
      exec_{std::move(exec)},
      command_{std::move(command)} {}

void NewsDesk::see(const Record& record) {
  if (record.stream.agent != agent_) return;

  const auto* input = std::get_if<gate::Input>(&record.input);
  const auto* verdict = std::get_if<Verdict>(&record.result.reply);
  if (input != nullptr && verdict != nullptr) see_gate(*input, *verdict);
  if (record.stream.machine == Machine::hold) see_hold(record);
  for (const Notice& notice : record.result.notices) {
    see_notice(notice);
  }
}

void NewsDesk::recall_admission() {
  report(command_, {.attempt = exec_, .outcome = Outcome::allow, .reason = Reason::approved});
}

void NewsDesk::see_gate(const gate::Input& input, const Verdict& verdict) {
  if (const auto* vet = std::get_if<gate::Vet>(&input)) {
    if (vet->session == session_) report(action_of(*vet), verdict);
    return;
  }

  // Of a request that was allowed, and whose body then turned out to hold a canary.
  if (const auto* leak = std::get_if<gate::Leak>(&input)) {
    for (const auto& [attempt, action] : allowed_) {
      if (attempt == leak->attempt) report(action, verdict);
    }
    return;
  }

  // A command that this one asked for has its own news, but its parking is this one's too.
  if (const auto* launch = std::get_if<gate::Launch>(&input)) {
    const bool is_parked = launch->session.parent == session_ && verdict.reason == Reason::parked;
    if (is_parked) report(launch->command, verdict);
    return;
  }

  const auto* judge = std::get_if<gate::Judge>(&input);
  if (judge == nullptr || judge->session != session_) return;

  // The harness that asked about a tool call has the verdict, and tells of it in its own way.
  const bool is_parked = verdict.reason == Reason::parked;
  if (std::holds_alternative<ToolCall>(judge->action) && !is_parked) return;

  if (verdict.outcome == Outcome::allow) remember_allowed(judge->attempt, judge->action);
  if (verdict.outcome == Outcome::ask) held_[judge->attempt.text] = judge->action;

  const bool is_question = verdict.outcome == Outcome::ask && verdict.reason != Reason::approved;
  if (is_question || verdict.outcome == Outcome::deny) report(judge->action, verdict);
}

// A held request can move to a new question, as when another one has spent its approval.
void NewsDesk::see_hold(const Record& record) {
  const auto held = held_.find(record.stream.id);
  const auto* settle = std::get_if<hold::Settle>(std::get_if<hold::Input>(&record.input));
  if (held == held_.end() || settle == nullptr) return;

  const Verdict& verdict = settle->verdict;
  if (verdict.outcome == Outcome::ask && verdict.reason != Reason::approved) {
    report(held->second, verdict);
  }
}

void NewsDesk::see_notice(const Notice& notice) {
  const auto* verdict = std::get_if<Verdict>(&notice.content);

  if (notice.subject == exec_.text) {
    if (verdict != nullptr && verdict->approval) report(command_, *verdict);
    if (const auto* exit = std::get_if<Exit>(&notice.content)) news_.emplace_back(*exit);
  } else if (notice.subject == session_.text) {
    if (const auto* closed = std::get_if<Refusal>(&notice.content)) {
      news_.emplace_back(Exit{.ending = Ending::interrupted, .detail = closed->message});
    }
  } else if (const auto held = held_.find(notice.subject); held != held_.end()) {
    if (verdict == nullptr) return;
    if (verdict->outcome == Outcome::allow) remember_allowed(verdict->attempt, held->second);
    report(held->second, *verdict);
    held_.erase(held);
  }
}

// This runs for every request, and assigning into the ring reuses the memory that is there.
void NewsDesk::remember_allowed(const AttemptId& attempt, const Action& action) {
  if (allowed_.size() < most_allowed) allowed_.emplace_back();
  auto& slot = allowed_[allowed_count_++ % most_allowed];
  slot.first = attempt;
  slot.second = action;
}

Action NewsDesk::action_of(const gate::Vet& vet) const {
  for (const auto& [attempt, action] : allowed_) {
    if (attempt == vet.attempt) return action;
  }
  return Connection{Host{vet.addresses.empty() ? "" : vet.addresses.front()}, vet.port};
}

void NewsDesk::report(const Action& action, const Verdict& verdict) {
  if (news_.size() < most_unheard) news_.emplace_back(api::Decision{action, verdict});
}

}  // namespace tipstaff::capabilities
