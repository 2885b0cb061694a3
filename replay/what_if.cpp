// What agents and people did is held fixed. What the daemon made of it is derived afresh: messages
// between actors and timers come from the driver, never from the log.
#include "replay/what_if.hpp"

#include <algorithm>
#include <utility>

#include "adapters/store/full_state.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/machine/leaves.hpp"
#include "replay/comparison.hpp"
#include "replay/driver.hpp"

namespace tipstaff::replay {
namespace {

bool is_tick(const Record& record) {
  return record.stream.machine != Machine::registry &&
         record.input == tick_input(record.stream.machine);
}

/// Whether the person who answered `shown` saw everything that `question` would have shown.
bool was_shown(const Question& question, const Question& shown) {
  const auto seen = [&](Reason reason) { return std::ranges::count(shown.reasons, reason) > 0; };
  return std::ranges::all_of(question.reasons, seen) && (shown.taint || !question.taint);
}

/// As if `policy` had just been put in the place of every other.
History under_policy(History history, const PolicySource& policy) {
  const Digest digest = policy::digest_of(policy);
  for (auto& [stream, gate] : history.world.gates) {
    gate::State state = std::move(gate);
    for (auto& [recorded_as, recorded] : state.policies) {
      recorded.source = policy;
    }
    state.policies[digest] = {digest, policy};
    state.default_policy = digest;
    gate = gate::restore(std::move(state));
  }
  return history;
}

class Rehearsal {
 public:
  Rehearsal(const PolicySource& policy, Range range, History start)
      : policy_{policy},
        digest_{policy::digest_of(policy)},
        comparison_{range},
        driver_{[this](const Record& record) { comparison_.supposed(record); },
                under_policy(std::move(start), policy)} {
    for (const auto& [stream, approval] : world().approvals) {
      if (approval.question) shown_[stream] = *approval.question;
    }
  }

  void take(const Record& record) {
    comparison_.recorded(record);
    driver_.advance_to(record.time);
    if (record.stream.machine == Machine::gate) install_policy(record.stream);

    if (!record.cause && !is_tick(record)) {
      visit_leaf(record.input, [&](const auto& input) { feed(record, input); });
    }
    follow_events(record);
  }

  WhatIf finish() && { return std::move(comparison_).finish(); }

 private:
  [[nodiscard]] const World& world() const { return driver_.history().world; }

  /// As the default of each agent, so that no session needs a policy of its own.
  void install_policy(const Stream& gate) {
    const gate::Gate* state = find_gate(world(), gate.agent);
    if (state != nullptr && state->default_policy) return;
    driver_.submit(gate, gate::Input{gate::RecordPolicy{policy_}});
    driver_.submit(gate, gate::Input{gate::ApplyPolicy{digest_}});
  }

  template <class Other>
  void feed(const Record& record, const Other& /*input*/) {
    driver_.submit(record.stream, record.input);
  }

  static void feed(const Record& /*record*/, const gate::RecordPolicy& /*replaced*/) {}
  static void feed(const Record& /*record*/, const gate::ApplyPolicy& /*replaced*/) {}

  void feed(const Record& record, const gate::OpenSession& input) {
    const auto* refusal = as<Refusal>(record.result.reply);
    if (refusal != nullptr && refusal->code != RefusalCode::over_limit) return;

    const Reply reply = driver_.submit(record.stream, gate::Input{adapted(record, input)});
    if (refusal == nullptr) return carry_taint(record, input);
    if (is<Refusal>(reply)) return;

    if (input.parent) comparison_.admit_delegate();
    driver_.submit(record.stream, gate::Input{gate::CloseSession{input.id}});
  }

  void feed(const Record& record, const gate::Launch& input) {
    if (is<Refusal>(record.result.reply)) return;
    gate::Launch launch = input;
    launch.session = adapted(record, input.session);
    driver_.submit(record.stream, gate::Input{std::move(launch)});
    carry_taint(record, input.session);
  }

  /// A task that was never parked under this policy simply goes on.
  [[nodiscard]] gate::OpenSession adapted(const Record& record, gate::OpenSession input) const {
    input.policy.reset();
    if (input.resumes) {
      const auto& due = find_gate(world(), record.stream.agent)->resumes;
      const auto found = due.find(*input.resumes);
      if (found == due.end() || found->second.outcome != gate::Resumption::resume)
        input.resumes.reset();
    }
    return input;
  }

  /// A resumed task has what it had read before, whether or not it had to be resumed.
  void carry_taint(const Record& record, const gate::OpenSession& input) {
    if (!input.resumes) return;
    for (const Event& event : record.result.events) {
      const auto* opened = as<gate::SessionOpened>(event);
      if (opened == nullptr) continue;
      if (const auto& taint = opened->session.taint) {
        driver_.submit(record.stream, gate::Input{gate::Raise{input.id, taint->cause}});
      }
      if (const auto& seen = opened->session.untrusted) {
        driver_.submit(record.stream, gate::Input{gate::Raise{input.id, seen->cause, true}});
      }
    }
  }

  void feed(const Record& record, const gate::Judge& input) {
    // The log judges again with the body. That is needed only if this policy wanted it too.
    const Verdict* earlier = comparison_.supposed_verdict(record, input.attempt);
    if (earlier != nullptr && earlier->outcome != Outcome::needs_body) return;

    const auto wants_body = [](const Reply& reply) {
      const auto* verdict = std::get_if<Verdict>(&reply);
      return verdict != nullptr && verdict->outcome == Outcome::needs_body;
    };
    if (!wants_body(driver_.submit(record.stream, record.input)) || wants_body(record.result.reply))
      return;

    // Nobody read this body, so it is taken to be like no other.
    gate::Judge again = input;
    std::get<Request>(again.action).body =
        Body{.seen = BodySeen::start, .digest = sha256(input.attempt.text)};
    driver_.submit(record.stream, gate::Input{std::move(again)});
  }

  [[nodiscard]] bool passes(const Record& record, const AttemptId& attempt) const {
    const Verdict* verdict = comparison_.supposed_verdict(record, attempt);
    return verdict != nullptr && verdict->outcome == Outcome::allow;
  }

  void feed(const Record& record, const gate::Vet& input) {
    if (passes(record, input.attempt)) driver_.submit(record.stream, record.input);
  }

  void feed(const Record& record, const gate::Finish& input) {
    if (find_gate(world(), record.stream.agent)->work.contains(input.attempt)) {
      driver_.submit(record.stream, record.input);
    }
    comparison_.close(record, input.attempt);
  }

  /// An answer carries over only to a question about the same action that shows nothing new.
  void feed(const Record& record, const approval::Decide& input) {
    const auto shown = shown_.find(record.stream);
    const gate::Gate* gate = find_gate(world(), record.stream.agent);
    if (shown == shown_.end() || gate == nullptr || is<Refusal>(record.result.reply)) return;

    const Digest& digest = shown->second.digest;
    std::optional<ApprovalId> chosen;
    for (auto entry = gate->by_digest.lower_bound({digest, {}});
         entry != gate->by_digest.end() && entry->first == digest; ++entry) {
      const gate::OpenQuestion& open = gate->questions.at(entry->second);
      if (input.approve && (open.approved || !was_shown(open.question, shown->second))) continue;
      if (!chosen || open.id == shown->second.id) chosen = open.id;
    }
    if (chosen) driver_.submit(approval_stream(record.stream.agent, *chosen), record.input);
  }

  void follow_events(const Record& record) {
    for (const Event& event : record.result.events) {
      if (const auto* opened = as<approval::Opened>(event)) {
        shown_[record.stream] = opened->question;
      } else if (std::holds_alternative<approval::Event>(event) && !is<approval::Approved>(event)) {
        shown_.erase(record.stream);
      } else if (const auto* finished = as<exec::Finished>(event)) {
        end_exec(record.stream, finished->exit);
      }
    }
  }

  /// A command that never ran in the log has no launcher to end it here.
  void end_exec(const Stream& exec, const Exit& exit) {
    if (!is_live(world(), exec)) return;
    driver_.submit(exec, exec::Input{exec::End{exit}});
    driver_.submit(exec, exec::Input{exec::Clean{}});
  }

  const PolicySource& policy_;
  Digest digest_;
  Comparison comparison_;
  Driver driver_;
  /// The questions that are open in the log.
  ByStream<Question> shown_;
};

}  // namespace

WhatIf what_if(const store::Reader& log, const PolicySource& policy, const std::string& agent,
               Range range, const Progress& progress) {
  Rehearsal rehearsal{policy, range, store::opening_position(log).history};

  // It reads on past the range, for the answers to questions that were asked in it.
  each_in(log, {log.archived() + 1, log.last_seq()}, progress, [&](const Record& record) {
    const bool is_shared = record.stream.machine == Machine::registry;
    if (agent.empty() || is_shared || record.stream.agent.text == agent) rehearsal.take(record);
  });
  return std::move(rehearsal).finish();
}

}  // namespace tipstaff::replay
