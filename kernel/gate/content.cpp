// What a session reads: the taint budget's counts, the user's own words, and canaries.
#include "kernel/base/overloaded.hpp"
#include "kernel/gate/parts.hpp"
#include "kernel/machine/timing.hpp"
#include "kernel/tool/floors.hpp"

namespace tipstaff::gate {

void on(const Gate& gate, const Receive& input, Step& step) {
  const Session* session = require_session(gate, input.session, step);
  if (session == nullptr) return;

  // Trusted content thins the budget out and can pass a floor, so the agent cannot vouch for any.
  const bool is_external = input.trust == Trust::external;
  if (!is_external && input.by != Principal::channel) {
    return step.refuse(RefusalCode::forbidden, "only a channel delivers trusted content");
  }
  keep_taint(*session, step);

  Budget budget = session->budget;
  budget.total += input.tokens;
  if (is_external) {
    budget.external += input.tokens;
    raise_untrusted(gate, *session, {"read " + input.source, step.now(), session->id}, step);
  }
  step.record(ContentReceived{session->id, budget});
  judge_arrival(gate, *session, input, step);
  share_budget(gate, *session, budget, step);
  count_for_conversation(gate, *session, budget, step);

  // Each message takes the place of the last, so "no, stop" takes a consent back.
  if (input.trust == Trust::user) {
    std::optional<Consent> consent;
    if (input.sentence) consent = {*input.sentence, step.now() + timing::consent};
    step.record(UserSpoke{session->id, consent});
  }
}

void on(const Gate& /*gate*/, const Leak& input, Step& step) {
  step.record(CanaryLeaked{input.canary});
  step.reply(Verdict{.attempt = input.attempt,
                     .outcome = Outcome::deny,
                     .reason = Reason::canary,
                     .detail = input.place});
}

Verdict without_approvals(const Gate& gate, const Standing& standing, const Action& action,
                          Verdict asking, Step& step) {
  std::string sentence = floor_sentence(standing, action);
  const std::optional<Digest> wanted = tool::sentence_digest(sentence);

  for (const Session* session : lineage(gate, standing.session)) {
    const std::optional<Consent>& consent = session->consent;
    if (!consent || consent->sentence != wanted || step.now() >= consent->until) continue;
    step.record(ConsentUsed{session->id});
    return concluded(std::move(asking), Outcome::allow, Reason::user_said);
  }

  asking.detail = std::move(sentence);
  return concluded(std::move(asking), Outcome::deny, Reason::approvals_off);
}

void apply(Gate& gate, const ContentEvent& event, Instant /*now*/) {
  std::visit(
      Overloaded{
          [&](const ContentReceived& read) { gate.sessions.at(read.session).budget = read.budget; },
          [&](const UserSpoke& spoke) { gate.sessions.at(spoke.session).consent = spoke.consent; },
          [&](const ConsentUsed& used) { gate.sessions.at(used.session).consent.reset(); },
          [](const CanaryLeaked&) {},
          [](const ContentScanned&) {},
      },
      event);
}

}  // namespace tipstaff::gate
