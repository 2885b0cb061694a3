#include "replay/narrator.hpp"

#include <utility>

#include "kernel/machine/leaves.hpp"
#include "kernel/render/record.hpp"
#include "replay/event_words.hpp"

namespace tipstaff::replay {
namespace {

constexpr std::size_t matters_remembered = 20'000;

Entry verdict_entry(const Verdict& verdict) {
  return {.topic = Topic::verdict, .id = verdict.attempt.text, .verdict = verdict};
}

void add_verdicts(const Record& record, std::vector<Entry>& entries) {
  const auto* reply = std::get_if<Verdict>(&record.result.reply);
  if (reply != nullptr && reply->outcome != Outcome::needs_body)
    entries.push_back(verdict_entry(*reply));

  // An exec that opens only repeats the verdict of its launch.
  if (is<exec::Open>(record.input)) return;
  for (const Notice& notice : record.result.notices) {
    if (const auto* verdict = std::get_if<Verdict>(&notice.content)) {
      entries.push_back(verdict_entry(*verdict));
    }
  }
}

std::vector<Entry> entries_of(const Record& record) {
  std::vector<Entry> entries;
  for (const Event& event : record.result.events) {
    if (auto entry = entry_for(record, event)) entries.push_back(std::move(*entry));
  }
  add_verdicts(record, entries);

  if (const auto* finish = as<gate::Finish>(record.input)) {
    entries.push_back({.topic = Topic::outcome, .id = finish->attempt.text, .finish = *finish});
  }
  // A refused call is often what a responder looks for. A late message between actors is not.
  if (std::holds_alternative<Refusal>(record.result.reply) && !record.cause) {
    entries.push_back({.words = render::headline(record)});
  }
  return entries;
}

}  // namespace

std::vector<Entry> Narrator::tell(const Record& record) {
  learn(record);
  std::vector<Entry> entries = entries_of(record);
  for (Entry& entry : entries) {
    complete(entry, record);
  }
  return entries;
}

void Narrator::learn(const Record& record) {
  if (const auto* judge = as<gate::Judge>(record.input)) {
    remember(judge->attempt.text, judge->session, &judge->action);
  } else if (const auto* launch = as<gate::Launch>(record.input)) {
    const Action command{launch->command};
    remember(launch->exec.text, launch->session.id, &command);
  } else if (const auto* leak = as<gate::Leak>(record.input)) {
    if (known(leak->attempt.text) == nullptr) remember(leak->attempt.text, leak->session, nullptr);
  }

  for (const Event& event : record.result.events) {
    if (const auto* asked = as<gate::QuestionAsked>(event)) {
      remember(asked->question.id.text, asked->question.session, &asked->question.action);
    } else if (const auto* raised = as<gate::TaintRaised>(event)) {
      remember(raised->lease.id.text, raised->lease.session, nullptr);
    }
  }
}

void Narrator::remember(const std::string& id, const SessionId& session, const Action* action) {
  if (recent_.size() >= matters_remembered) older_ = std::exchange(recent_, {});
  recent_[id] = {session, action == nullptr ? nullptr : std::make_shared<const Action>(*action)};
}

const Narrator::Matter* Narrator::known(const std::string& id) const {
  for (const Matters* matters : {&recent_, &older_}) {
    if (const auto found = matters->find(id); found != matters->end()) return &found->second;
  }
  return nullptr;
}

void Narrator::complete(Entry& entry, const Record& record) {
  entry.seq = record.seq;
  entry.time = record.time;
  if (entry.agent == AgentName{}) entry.agent = record.stream.agent;
  if (entry.id.empty()) return;

  if (known(entry.id) == nullptr) {
    for (const Record& earlier : index_.find(entry.id)) {
      learn(earlier);
    }
  }
  if (const Matter* matter = known(entry.id)) {
    entry.session = matter->session;
    entry.action = matter->action;
  }
}

}  // namespace tipstaff::replay
