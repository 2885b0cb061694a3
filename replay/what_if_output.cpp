#include <fmt/core.h>

#include "kernel/action/action.hpp"
#include "kernel/text/printable.hpp"
#include "replay/entry.hpp"
#include "replay/json.hpp"
#include "replay/what_if.hpp"

namespace tipstaff::replay {
namespace {

std::string_view answer_words(const Fate& fate) {
  if (fate.passed()) return fate.last.grant ? "granted" : "approved";
  return fate.last.reason == Reason::person_denied ? "refused" : "unanswered";
}

/// A recorded question that is still open has no ending yet. One that nobody was asked never will.
std::string fate_words(const Fate& fate, bool is_recorded) {
  std::string words{name_of(fate.stance())};
  const bool has_ended = fate.last.outcome != Outcome::ask && fate.last.reason != Reason::parked;
  if (fate.stance() == Outcome::ask && (has_ended || !is_recorded))
    words += fmt::format(", {}", answer_words(fate));
  return words;
}

std::string_view direction_of(const Change& change) {
  return change.looser() ? "looser" : "stricter";
}

std::string change_text(const Change& change) {
  return fmt::format("{:>6} {} {} {} {}\n       {}: {} -> {} ({})\n", change.seq,
                     text::format_instant(change.time), text::printable(change.agent.text),
                     text::printable(change.recorded.last.attempt.text), summary_of(change.action),
                     direction_of(change), fate_words(change.recorded, true),
                     fate_words(change.supposed, false), reasons_on_one_line(change.supposed.last));
}

std::string fate_json(const Fate& fate, bool is_recorded) {
  return JsonObject{}
      .text("outcome", name_of(fate.stance()))
      .flag("passed", fate.passed())
      .text("summary", fate_words(fate, is_recorded))
      .json("verdict", to_json(fate.last))
      .str();
}

std::string change_json(const Change& change) {
  return JsonObject{}
      .number("seq", change.seq)
      .time("time", change.time)
      .text("agent", change.agent.text)
      .text("session", change.session.text)
      .text("id", change.recorded.last.attempt.text)
      .text("summary", summary_of(change.action))
      .text("direction", direction_of(change))
      .json("before", fate_json(change.recorded, true))
      .json("after", fate_json(change.supposed, false))
      .str();
}

}  // namespace

std::string to_text(const WhatIf& result) {
  std::string lines;
  for (const Change& change : result.changes) {
    lines += change_text(change);
  }
  if (result.delegates_admitted > 0) {
    lines += fmt::format("looser: {} of the delegates that a limit refused would have opened\n",
                         result.delegates_admitted);
  }
  if (result.unjudged > 0) {
    lines += fmt::format("not judged: {} of the attempts, whose session would not exist\n",
                         result.unjudged);
  }
  return lines + fmt::format(
                     "{} of {} verdicts would change: {} looser, {} stricter\n"
                     "prompts: {} saved, {} added\n",
                     result.changes.size(), result.attempts, result.looser(),
                     result.changes.size() - result.looser(), result.prompts_saved,
                     result.prompts_added);
}

std::string to_json(const WhatIf& result) {
  return JsonObject{}
      .number("attempts", result.attempts)
      .number("looser", result.looser())
      .number("stricter", result.changes.size() - result.looser())
      .number("delegatesAdmitted", result.delegates_admitted)
      .number("unjudged", result.unjudged)
      .number("promptsSaved", result.prompts_saved)
      .number("promptsAdded", result.prompts_added)
      .json("changes", json_array(result.changes, change_json))
      .str();
}

}  // namespace tipstaff::replay
