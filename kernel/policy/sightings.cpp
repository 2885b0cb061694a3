#include "kernel/policy/sightings.hpp"

#include <variant>

namespace tipstaff::policy {
namespace {

template <class Wanted>
const Wanted* gate_input(const Record& record) {
  return std::get_if<Wanted>(std::get_if<gate::Input>(&record.input));
}

const gate::QuestionClosed* closed_question(const Event& event) {
  return std::get_if<gate::QuestionClosed>(
      std::get_if<gate::QuestionEvent>(std::get_if<gate::Event>(&event)));
}

}  // namespace

void Sightings::read(const Record& record) {
  if (const auto* launch = gate_input<gate::Launch>(record)) {
    note_launch(record.stream.agent, *launch);
  }

  const auto* judge = gate_input<gate::Judge>(record);
  if (judge != nullptr && sessions_.contains(judge->session) &&
      (std::holds_alternative<Request>(judge->action) ||
       std::holds_alternative<Connection>(judge->action))) {
    attempts_[judge->attempt] = {.action = judge->action};
  }

  note_reply(record.result.reply);
  for (const Notice& notice : record.result.notices) {
    note_reply(notice.content);
  }

  // A person can still say no after the client has given up.
  for (const Event& event : record.result.events) {
    const gate::QuestionClosed* closed = closed_question(event);
    if (closed != nullptr && closed->status == ApprovalStatus::denied)
      denied_.insert(closed->approval);
  }
}

void Sightings::note_launch(const AgentName& agent, const gate::Launch& launch) {
  if (wanted_.agent && agent != *wanted_.agent) return;
  if (wanted_.workspace && launch.command.workspace != *wanted_.workspace) return;

  if (!wanted_.every_run) *this = Sightings{wanted_};
  runs_.push_back({agent, launch.command});
  sessions_.insert(launch.session.id);
}

void Sightings::note_reply(const Reply& reply) {
  const auto* verdict = std::get_if<Verdict>(&reply);
  if (verdict == nullptr) return;

  const auto attempt = attempts_.find(verdict->attempt);
  if (attempt != attempts_.end()) attempt->second.verdict = *verdict;
}

std::vector<Sighting> Sightings::all() const {
  std::vector<Sighting> all;
  for (auto [attempt, sighting] : attempts_) {
    Verdict& verdict = sighting.verdict;
    if (verdict.outcome == Outcome::needs_body) continue;

    if (verdict.approval && denied_.contains(*verdict.approval)) {
      verdict.outcome = Outcome::deny;
      verdict.reason = Reason::person_denied;
    }
    all.push_back(std::move(sighting));
  }
  return all;
}

}  // namespace tipstaff::policy
