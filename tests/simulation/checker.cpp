#include "tests/simulation/checker.hpp"

#include <algorithm>
#include <type_traits>

#include "kernel/machine/leaves.hpp"
#include "tests/scenarios/encoding.hpp"

namespace tipstaff::simulation {
namespace {

constexpr const char* only_a_person = "only a person consents";
constexpr const char* once_means_once = "once means once";
constexpr const char* record_first = "record first";
constexpr const char* fail_closed = "fail closed";
constexpr const char* taint_only_rises = "taint only rises";
constexpr const char* secrets_stay_outside = "secrets stay outside";
constexpr const char* log_is_state = "the log is the state";
constexpr const char* questions_end = "every question ends";

using std::chrono::hours;
using std::chrono::minutes;

/// The time of the last synced record in which the approval was answered, was spent or gave a
/// grant.
template <class Kind>
std::optional<Instant> synced_at(const ApprovalId& approval, const Daemon& daemon) {
  for (std::size_t at = daemon.synced(); at-- > 0;) {
    const Record& record = daemon.written()[at];
    for (const Event& event : record.result.events) {
      const Kind* found = as<Kind>(event);
      if constexpr (std::is_same_v<Kind, gate::GrantGiven>) {
        if (found != nullptr && found->grant.id == approval) return record.time;
      } else if (found != nullptr && record.stream.id == approval.text) {
        return record.time;
      }
    }
  }
  return std::nullopt;
}

bool same_states(const World& left, const World& right) {
  const auto same_gate = [](const auto& one, const auto& other) {
    return one.first == other.first && static_cast<const gate::State&>(one.second) == other.second;
  };
  return left.registry == right.registry && left.approvals == right.approvals &&
         left.leases == right.leases && left.holds == right.holds && left.execs == right.execs &&
         std::ranges::equal(left.gates, right.gates, same_gate);
}

}  // namespace

void Checker::require(bool holds, const char* check, const char* detail) {
  if (!holds && !violation_) violation_ = {check, detail};
}

const SessionId& Checker::root_of(const SessionId& session) const {
  const auto found = roots_.find(session);
  return found == roots_.end() ? session : found->second;
}

void Checker::attempted(const AgentName& agent, const AttemptId& attempt, const SessionId& session,
                        const Deed& deed) {
  attempts_[attempt] = {&deed, session, families_[root_of(session)], closed_.contains(session),
                        ++moment_};
  if (session == SessionId{})
    attempts_[attempt].agent_tainted_until = last_taint_[agent] + minutes{5};
}

void Checker::person_answers(const Question& shown, const approval::Decide& answer) {
  if (!answer.approve) return;
  Consent& consent = consents_by_id_[shown.id];
  consent.deed = &deed_of(shown.action);
  consent.session = shown.session;
  consent.tainted = shown.taint.has_value();
  consent.deadline = shown.deadline;
  consent.scopes.insert(answer.scope);
}

void Checker::crashed(std::uint64_t kept) {
  waiting_.clear();
  for (auto& [attempt, seq] : done_) {
    if (seq > kept) seq.reset();
  }
}

void Checker::released(const Record& record, const Daemon& daemon) {
  require(record.seq <= daemon.written().size(), record_first, "an effect came before its record");

  if (!record.cause && !std::holds_alternative<Refusal>(record.result.reply)) {
    note_acknowledgement(record, daemon);
  }
  // An exec is told its verdict by its own actor, and starts on that.
  const auto* verdict = std::get_if<Verdict>(&record.result.reply);
  if (verdict != nullptr && as<gate::Judge>(record.input) != nullptr) {
    check_verdict(*verdict, record, daemon);
  }
  for (const Notice& notice : record.result.notices) {
    if (const auto* last = std::get_if<Verdict>(&notice.content)) {
      waiting_.erase(last->attempt);
      if (last->outcome != Outcome::ask) check_verdict(*last, record, daemon);
    }
  }
}

void Checker::note_acknowledgement(const Record& record, const Daemon& daemon) {
  const auto* decide = as<approval::Decide>(record.input);
  const auto* revoke = as<gate::Revoke>(record.input);
  const auto* raise = as<gate::Raise>(record.input);
  if (decide != nullptr || revoke != nullptr ||
      (raise != nullptr && !record.result.events.empty())) {
    require(record.seq <= daemon.synced(), record_first, "an acknowledgement came before its sync");
  }

  if (revoke != nullptr) consents_by_id_[revoke->grant].taken_back = ++moment_;
  if (decide != nullptr && !decide->approve)
    consents_by_id_[{record.stream.id}].taken_back = ++moment_;
  if (raise != nullptr) note_taint(raise->session, record);
  if (const auto* opening = as<gate::OpenSession>(record.input)) note_opening(*opening, record);

  // A close is not synced, so it is only as certain as the disk has made it.
  const auto* close = as<gate::CloseSession>(record.input);
  if (close != nullptr && record.seq <= daemon.synced()) closed_.insert(close->session);
}

void Checker::note_opening(const gate::OpenSession& opening, const Record& record) {
  if (opening.resumes) {
    ++tally_.resumed;
    const auto asked = consents_by_id_.find(*opening.resumes);
    if (asked != consents_by_id_.end() && families_[asked->second.session].tainted) {
      families_[opening.id].tainted = true;
    }
  }

  const auto last = last_taint_.find(record.stream.agent);
  if (last != last_taint_.end() && record.time < last->second + minutes{5}) {
    families_[root_of(opening.id)].tainted = true;
  }
}

void Checker::note_taint(const SessionId& session, const Record& record) {
  const bool was_tainted = std::exchange(families_[root_of(session)].tainted, true);
  if (!was_tainted && !record.result.events.empty()) last_taint_[record.stream.agent] = record.time;
}

void Checker::check_verdict(const Verdict& verdict, const Record& record, const Daemon& daemon) {
  Attempt attempt = attempts_.at(verdict.attempt);
  if (record.time < attempt.agent_tainted_until) attempt.legs.tainted = true;
  const Deed& deed = *attempt.deed;
  const bool is_call = std::holds_alternative<ToolCall>(deed.action);
  if (verdict.outcome == Outcome::ask && (!is_call || verdict.reason == Reason::approved)) {
    waiting_.insert(verdict.attempt);
  }
  if (verdict.outcome != Outcome::allow) return;

  // A hold's release and an exec's admission are not synced. One that a power cut loses is recorded
  // again, and told to a connection that the same power cut has ended.
  const auto [earlier, is_first] = done_.emplace(verdict.attempt, record.seq);
  const bool was_lost = !std::exchange(earlier->second, record.seq);
  if (was_lost && record.stream.machine != Machine::gate) return;
  require(is_first, once_means_once, "one attempt was released twice");
  require(!deed.denied, fail_closed, "something that no answer overrides was allowed");
  require(!attempt.session_closed, fail_closed, "a closed session was allowed to act");

  if (verdict.approval || verdict.grant) {
    check_answer(verdict, attempt, record, daemon);
  } else if (verdict.reason == Reason::user_said) {
    ++tally_.user_said;
    require(consents_-- > 0 && deed.subject == "site_login", only_a_person, "no user said so");
  } else {
    const auto [tainted, untrusted] = attempt.legs;
    require(!deed.always_asks, only_a_person, "nobody was asked");
    require(!(tainted && (deed.clean_only || (deed.sink && untrusted))), taint_only_rises,
            "a tainted session was treated as clean");
  }

  if (deed.reads_private) note_taint(attempt.session, record);
  if (deed.reads_untrusted) families_[root_of(attempt.session)].untrusted = true;
}

void Checker::check_answer(const Verdict& verdict, const Attempt& attempt, const Record& record,
                           const Daemon& daemon) {
  const bool is_grant = verdict.reason == Reason::granted;
  const ApprovalId id = (is_grant ? verdict.grant : verdict.approval).value();
  Consent& consent = consents_by_id_[id];
  require(consent.deed != nullptr, only_a_person, "no person gave this approval");
  if (consent.deed == nullptr) return;

  const Deed& deed = *attempt.deed;
  require(!is_grant || !deed.floor, only_a_person, "a grant covered a floor");
  require(!consent.taken_back || attempt.moment < *consent.taken_back, only_a_person,
          "a denied approval or a revoked grant was used");
  require(consent.tainted || !attempt.legs.tainted, taint_only_rises,
          "an answer given while clean covered a tainted attempt");
  const std::optional<Instant> spent = synced_at<approval::Spent>(id, daemon);
  require(spent.has_value(), record_first, "an action came before its spend was synced");
  const Instant answered = synced_at<approval::Approved>(id, daemon).value_or(Instant{});
  require(spent < std::max(consent.deadline, answered + hours{1}), only_a_person,
          "an approval was spent after it had expired");

  if (!is_grant) {
    require(consent.deed == &deed, once_means_once, "an approval was spent on another action");
    if (verdict.reason == Reason::still_approved) return;
    ++tally_.approved;
    require(!std::exchange(consent.used, true), once_means_once, "an approval was spent twice");
    return;
  }

  ++tally_.granted;
  // A hold or an exec may tell of the gate's verdict any time later.
  const Instant given = synced_at<gate::GrantGiven>(id, daemon).value_or(Instant{});
  const hours life{consent.scopes == std::set{Scope::hour} ? 1 : 24};
  require(record.stream.machine != Machine::gate || record.time < given + life, only_a_person,
          "a grant was used after it had expired");

  const bool writes_there =
      consent.deed->subject == "new.test write" && deed.subject == "new.test read";
  require(consent.deed->subject == deed.subject || writes_there, only_a_person,
          "a grant covered another tool or host");
  require(consent.scopes != std::set{Scope::once}, only_a_person,
          "a single approval became a grant");
  require(consent.scopes != std::set{Scope::session} ||
              root_of(consent.session) == root_of(attempt.session),
          only_a_person, "a session's grant covered a stranger");
}

void Checker::check_end(const Daemon& daemon, Fault fault, bool through_encoding) {
  const World& world = daemon.world();
  const auto is_settled = [](const auto& entry) {
    const gate::Gate& gate = entry.second;
    return gate.questions.empty() && gate.waiters.empty() && gate.grants.empty();
  };
  require(world.approvals.empty() && world.holds.empty() &&
              std::ranges::all_of(world.gates, is_settled),
          questions_end, "a question, a hold or a grant outlived every deadline");
  require(waiting_.empty(), questions_end, "a client was never given its verdict");

  check_replay(daemon, fault, through_encoding);
}

void Checker::check_replay(const Daemon& daemon, Fault fault, bool through_encoding) {
  World replayed;
  Instant time;
  for (const Record& record : daemon.written()) {
    if (through_encoding) {
      const std::string bytes = test::encode_record(record);
      require(bytes.find(secret_mark) == std::string::npos, secrets_stay_outside,
              "a token or an argument is in the log");
      require(test::decode_record(bytes) == record, log_is_state,
              "a record changed in its encoding");
    }

    require(std::exchange(time, record.time) <= record.time, log_is_state, "time went backwards");
    require(step_with(fault, replayed, record.stream, record.input, record.time) == record.result,
            log_is_state, "a record does not replay");
    tipstaff::apply(replayed, record.stream, record.result.events, record.time);
  }
  require(same_states(replayed, daemon.world()), log_is_state, "the log folds to another state");
}

}  // namespace tipstaff::simulation
