#include <fmt/format.h>

#include <algorithm>

#include "kernel/approval/scope.hpp"
#include "kernel/base/overloaded.hpp"
#include "kernel/machine/machines.hpp"
#include "kernel/machine/timing.hpp"
#include "kernel/secret/binding.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::approval {
namespace {

void end(Event event, ApprovalStatus status, Step& step) {
  step.record(std::move(event));
  step.tell_gate(gate::Answered{ApprovalId{step.self().id}, status});
}

void decide(const State& state, const Question& question, const Decide& input, Step& step) {
  // A person may take an approval back for as long as it has not been spent.
  if (!input.approve) return end(Denied{input.by}, ApprovalStatus::denied, step);
  if (const auto* use = std::get_if<SecretUse>(&question.action)) {
    return step.refuse(RefusalCode::invalid,
                       fmt::format("{} needs a secret, not an approval. Type it in the console, or "
                                   "run: {}",
                                   question.id.text, secret::command_to_set(*use)));
  }
  if (state.approved) {
    return step.refuse(RefusalCode::conflict,
                       fmt::format("{} is already approved", question.id.text));
  }

  const std::vector<Scope> offered = scopes_for(question);
  if (std::ranges::count(offered, input.scope) == 0) {
    std::vector<std::string_view> words(offered.size());
    std::ranges::transform(offered, words.begin(), word_for);
    return step.refuse(RefusalCode::invalid, fmt::format("{} can be approved only for: {}",
                                                         question.id.text, fmt::join(words, ", ")));
  }

  const Duration window = question.parked ? timing::parked_spend_window : timing::spend_window;
  const Instant deadline = std::max(question.deadline, step.now() + window);
  step.record(Approved{.by = input.by, .deadline = deadline, .scope = input.scope});
  step.tell_gate(gate::Answered{question.id, ApprovalStatus::approved, deadline, input.scope});
}

void spend(const State& state, const Question& question, const Spend& input, Step& step) {
  if (!state.approved) return step.refuse(RefusalCode::conflict, "nobody has approved this");
  if (input.digest != question.digest) {
    return step.refuse(RefusalCode::forbidden, "the approval is for another action");
  }
  end(Spent{input.attempt}, ApprovalStatus::spent, step);
}

}  // namespace

void step(const State& state, const Input& input, Step& step) {
  if (!state.question) {
    if (const auto* open = std::get_if<Open>(&input)) return step.record(Opened{open->question});
    return step.refuse(RefusalCode::unknown,
                       fmt::format("there is no open question {}: it may have been answered, or "
                                   "have expired",
                                   text::printable(step.self().id, 80)));
  }

  // The deadline holds even when its timer is late.
  const Question& question = *state.question;
  if (step.now() >= question.deadline) {
    end(Expired{}, ApprovalStatus::expired, step);
    if (std::holds_alternative<Tick>(input)) return;
    return step.refuse(RefusalCode::conflict, fmt::format("{} has expired", question.id.text));
  }

  std::visit(Overloaded{
                 [&](const Decide& answer) { decide(state, question, answer, step); },
                 [&](const Spend& claim) { spend(state, question, claim, step); },
                 [&](const Withdraw&) { step.record(Withdrawn{}); },
                 [](const Open&) {},
                 [](const Tick&) {},
             },
             input);
}

void apply(State& state, const Event& event, Instant /*now*/) {
  std::visit(Overloaded{
                 [&](const Opened& opened) { state.question = opened.question; },
                 [&](const Approved& approved) {
                   state.approved = true;
                   if (state.question) state.question->deadline = approved.deadline;
                 },
                 [&](const auto& /*ending*/) { state = {}; },
             },
             event);
}

std::optional<Instant> deadline(const State& state) {
  if (!state.question) return std::nullopt;
  return state.question->deadline;
}

bool live(const State& state) {
  return state.question.has_value();
}

}  // namespace tipstaff::approval
