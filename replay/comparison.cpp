#include "replay/comparison.hpp"

#include <algorithm>
#include <utility>

#include "kernel/machine/leaves.hpp"
#include "replay/entry.hpp"

namespace tipstaff::replay {
namespace {

/// An attempt that is settled can still be refused an address, but not later than this.
constexpr Duration longest_vetting = std::chrono::minutes{10};
constexpr std::uint64_t records_between_sweeps = 65536;

std::string key_in(const Record& record, const std::string& id) {
  return record.stream.agent.text + '/' + id;
}

bool is_settled(const Fate& fate) {
  return fate.last.outcome == Outcome::allow || fate.last.outcome == Outcome::deny;
}

int leniency(Outcome outcome) {
  if (outcome == Outcome::allow) return 2;
  return outcome == Outcome::deny ? 0 : 1;
}

/// Whether a policy that asks for these reasons is at least as strict as one that asks for
/// `reason`.
bool upholds(const std::set<Reason>& reasons, Reason reason) {
  if (reasons.contains(reason) || reasons.contains(Reason::floor)) return true;
  const bool always_asks =
      reasons.contains(Reason::ask_rule) || reasons.contains(Reason::default_ask);
  return always_asks && (reason == Reason::ask_rule || reason == Reason::default_ask ||
                         reason == Reason::clean_only);
}

std::uint64_t count_only_in(const std::set<std::string>& one, const std::set<std::string>& other) {
  return std::ranges::count_if(one, [&](const std::string& id) { return !other.contains(id); });
}

}  // namespace

Outcome Fate::stance() const {
  const bool consented = passed() && !reasons.empty();
  if (asked || consented || last.outcome == Outcome::needs_body) return Outcome::ask;
  return last.outcome;
}

bool Change::looser() const {
  const auto upheld = [&](Reason reason) { return upholds(supposed.reasons, reason); };
  const bool both_ask = recorded.stance() == Outcome::ask && supposed.stance() == Outcome::ask;
  if (both_ask && !std::ranges::all_of(recorded.reasons, upheld)) return true;

  return leniency(supposed.stance()) > leniency(recorded.stance()) ||
         (supposed.passed() && !recorded.passed());
}

std::size_t WhatIf::looser() const {
  return std::ranges::count_if(changes, &Change::looser);
}

void Comparison::recorded(const Record& record) {
  seq_ = record.seq;
  if (seq_ % records_between_sweeps == 0) sweep(record.time);

  begin(record);
  note_verdicts(record, true);
  note_questions(record, recorded_questions_);
}

void Comparison::supposed(const Record& record) {
  note_verdicts(record, false);
  note_questions(record, supposed_questions_);
}

void Comparison::begin(const Record& record) {
  const auto* verdict = std::get_if<Verdict>(&record.result.reply);
  const auto* judge = as<gate::Judge>(record.input);
  const auto* launch = as<gate::Launch>(record.input);
  if (verdict == nullptr || (judge == nullptr && launch == nullptr)) return;

  // An attempt is judged a second time once its body has been read.
  const auto [entry, is_new] = open_.try_emplace(key_in(record, verdict->attempt.text));
  if (!is_new) return;
  entry->second.change = {.seq = record.seq,
                          .time = record.time,
                          .agent = record.stream.agent,
                          .session = judge != nullptr ? judge->session : launch->session.id,
                          .action = judge != nullptr ? judge->action : Action{launch->command}};
}

void Comparison::note_verdicts(const Record& record, bool is_recorded) {
  const auto note = [&](const Reply& reply) {
    const auto* verdict = std::get_if<Verdict>(&reply);
    if (verdict == nullptr) return;
    const auto found = open_.find(key_in(record, verdict->attempt.text));
    if (found == open_.end()) return;

    Attempt& attempt = found->second;
    attempt.has_supposed = attempt.has_supposed || !is_recorded;
    attempt.quiet_after = std::max({attempt.quiet_after, record.time, verdict->deadline});
    Fate& fate = is_recorded ? attempt.change.recorded : attempt.change.supposed;
    fate.asked = fate.asked || waits_for_person(*verdict);
    fate.reasons.insert(verdict->asked.begin(), verdict->asked.end());
    fate.last = *verdict;
  };

  note(record.result.reply);
  for (const Notice& notice : record.result.notices) {
    note(notice.content);
  }
}

void Comparison::note_questions(const Record& record, std::set<std::string>& questions) const {
  for (const Event& event : record.result.events) {
    const auto* asked = as<gate::QuestionAsked>(event);
    if (asked != nullptr && range_.contains(seq_)) {
      questions.insert(key_in(record, asked->question.id.text));
    }
  }
}

const Verdict* Comparison::supposed_verdict(const Record& about, const AttemptId& attempt) const {
  const auto found = open_.find(key_in(about, attempt.text));
  if (found == open_.end() || !found->second.has_supposed) return nullptr;
  return &found->second.change.supposed.last;
}

void Comparison::close(const Record& about, const AttemptId& attempt) {
  const auto found = open_.find(key_in(about, attempt.text));
  if (found == open_.end() || !is_settled(found->second.change.supposed)) return;
  conclude(found->second);
  open_.erase(found);
}

void Comparison::conclude(Attempt& attempt) {
  Change& change = attempt.change;
  if (!range_.contains(change.seq)) return;
  ++result_.attempts;

  // The other policy refused the session itself, as a limit on delegates can.
  if (!attempt.has_supposed) {
    change.supposed.last = {.attempt = change.recorded.last.attempt,
                            .reason = Reason::unknown_session};
  }
  const auto lacks_session = [](const Fate& fate) {
    return fate.last.reason == Reason::unknown_session;
  };
  if (lacks_session(change.supposed) && !lacks_session(change.recorded) &&
      change.recorded.stance() != Outcome::allow) {
    ++result_.unjudged;
  }

  if (change.looser() || change.recorded.stance() != change.supposed.stance() ||
      change.recorded.passed() != change.supposed.passed()) {
    result_.changes.push_back(std::move(change));
  }
}

void Comparison::sweep(Instant now) {
  for (auto entry = open_.begin(); entry != open_.end();) {
    const Change& change = entry->second.change;
    const bool both_denied = change.recorded.last.outcome == Outcome::deny &&
                             change.supposed.last.outcome == Outcome::deny;
    if (both_denied || now > entry->second.quiet_after + longest_vetting) {
      conclude(entry->second);
      entry = open_.erase(entry);
    } else {
      ++entry;
    }
  }
}

void Comparison::admit_delegate() {
  if (range_.contains(seq_)) ++result_.delegates_admitted;
}

WhatIf Comparison::finish() && {
  for (auto& [key, attempt] : open_) {
    conclude(attempt);
  }
  std::ranges::sort(result_.changes, {}, &Change::seq);
  result_.prompts_saved = count_only_in(recorded_questions_, supposed_questions_);
  result_.prompts_added = count_only_in(supposed_questions_, recorded_questions_);
  return std::move(result_);
}

}  // namespace tipstaff::replay
