#include "kernel/text/explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "kernel/action/action.hpp"
#include "kernel/policy/egress.hpp"
#include "kernel/text/printable.hpp"
#include "kernel/text/time.hpp"

namespace tipstaff::text {
namespace {

std::string place_of(const std::optional<RuleRef>& rule) {
  if (!rule || rule->file.empty()) return "the policy";
  if (rule->line == 0) return printable(rule->file);
  return fmt::format("{}:{}", printable(rule->file), rule->line);
}

std::string taint_clause(const std::optional<Taint>& taint) {
  if (!taint) return "";
  std::string clause = "; the session " + printable(taint->cause);
  if (taint->since != Instant{})
    clause += " from " + format_instant(taint->since).substr(11, 8) + " UTC";
  return clause;
}

/// The sentence for one reason, about the rule that gave it.
std::string sentence_for(Reason reason, const Verdict& verdict) {
  const std::string place = place_of(verdict.rule);
  std::string detail = printable(verdict.detail);
  switch (reason) {
    case Reason::unavailable:
      return "Tipstaff could not decide: " + detail;
    case Reason::malformed:
      return detail;
    case Reason::over_limit:
      return "over a limit: " + detail;
    case Reason::unknown_session:
      return "the session has closed";
    case Reason::non_public_address:
      return "not a public address: " + detail;
    case Reason::own_listener:
      return "this is one of Tipstaff's own listeners: " + detail;
    case Reason::deny_rule:
      return place + " denies it";
    case Reason::default_deny:
      return fmt::format("no rule matches, and {} denies by default", place);
    case Reason::clean_only:
      return place + " allows this host only while clean" + taint_clause(verdict.taint);
    case Reason::ask_rule:
      return place + " says to ask";
    case Reason::default_ask:
      return fmt::format("no rule matches, and {} asks by default", place);
    case Reason::high_risk:
      return verdict.rule ? place + " marks it as high risk" : "it is marked as high risk";
    case Reason::floor:
      return "it is a floor: only a person's answer to this exact action lets it through";
    case Reason::changed_tool:
      return "its server has changed its definition, and approving accepts the new one";
    case Reason::trifecta:
      return "it can send data out, and the session has private data and untrusted content" +
             taint_clause(verdict.taint) + taint_clause(verdict.untrusted);
    case Reason::taint_budget:
      return "too much of what the session has read is external" +
             (verdict.reason == Reason::approvals_off || verdict.reason == Reason::over_limit
                  ? ""
                  : ": " + detail);
    case Reason::canary:
      return "a canary from the agent's input was found in " + detail;
    case Reason::not_offered:
      return "the policy does not offer " + detail;
    case Reason::secret_withheld:
      return "the secret is withheld: " + detail;
    case Reason::secret_missing:
      return "the secret is not set";
    case Reason::secret_bound:
      return "the secret is bound to this host";
    case Reason::secret_supplied:
      return "a person set the secret";
    case Reason::parked:
      return "not done yet: the question is parked until " + format_instant(verdict.deadline);
    case Reason::approvals_off:
      return "approvals are turned off, so nobody can be asked";
    case Reason::not_approved:
      return "that approval is not there to be spent on this action";
    case Reason::granted:
      return fmt::format("grant {} covers it", verdict.grant.value_or(ApprovalId{}).text);
    case Reason::user_said:
      return "the user's own message asked for it";
    case Reason::person_denied:
      return "a person denied it";
    case Reason::unanswered:
      return "nobody answered in time";
    case Reason::withdrawn:
      return "the question was withdrawn";
    case Reason::abandoned:
      return "the client stopped waiting, and nothing was sent";
    case Reason::allow_rule:
      return place + " allows it";
    case Reason::default_allow:
      return fmt::format("no rule matches, and {} allows by default", place);
    case Reason::approved:
    case Reason::still_approved:
      return "a person approved it";
  }
  return "for a reason that this version does not know";
}

/// Its detail is then the command that sets the secret.
bool wants_secret(const Verdict& verdict) {
  return verdict.asked == std::vector{Reason::secret_missing} &&
         verdict.outcome != Outcome::allow && verdict.detail.starts_with("tipstaff ");
}

bool is_about_marked_file(const Verdict& verdict) {
  const auto is_taint = [](Reason reason) {
    return reason == Reason::clean_only || reason == Reason::trifecta;
  };
  return verdict.outcome != Outcome::allow && std::ranges::any_of(verdict.asked, is_taint) &&
         verdict.taint && verdict.taint->cause.ends_with("written while tainted");
}

std::string advice_for(const Verdict& verdict) {
  const std::string approval = verdict.approval.value_or(ApprovalId{}).text;
  if (wants_secret(verdict)) {
    return "A person can type it in the console, or run: " + printable(verdict.detail);
  }
  if (verdict.outcome != Outcome::deny) {
    if (verdict.outcome == Outcome::allow || verdict.reason == Reason::approved) return "";
    if (approval.empty()) return "A person would be asked.";
    return fmt::format("In another terminal: tipstaff approve {0}   or: tipstaff deny {0}",
                       approval);
  }

  switch (verdict.reason) {
    case Reason::unavailable:
      return "See: tipstaff status";
    case Reason::non_public_address:
      return "A person can allow it under network.allow_private in the policy.";
    case Reason::deny_rule:
      return "No answer overrides this. A person can change the rule.";
    case Reason::not_offered:
      return "A person can add it to `images` or `providers` in the policy's [sandbox].";
    case Reason::default_deny:
      return "A person can allow it with a [[network.rule]] in the policy.";
    case Reason::unanswered:
      return "Try again to ask again. A person sees the question with: tipstaff approvals";
    case Reason::abandoned:
      return fmt::format("A retry passes after: tipstaff approve {}", approval);
    case Reason::parked:
      return fmt::format("A person can answer later: tipstaff approve {0}   or: tipstaff deny {0}",
                         approval);
    case Reason::approvals_off:
      if (verdict.detail.empty()) return "A person can change the policy.";
      return fmt::format("The user can allow it once by sending just this message: {}",
                         printable(verdict.detail));
    case Reason::not_approved:
      return "Check the action again, to ask anew.";
    default:
      return "";
  }
}

std::string_view verb_for(const Verdict& verdict) {
  if (verdict.outcome == Outcome::allow) return "allowed";
  if (verdict.reason == Reason::parked) return "parked";
  return verdict.outcome == Outcome::deny ? "denied" : "asking about";
}

}  // namespace

Explanation explain(const Verdict& verdict) {
  std::vector<std::string> lines;
  bool told = false;
  for (const Reason reason : verdict.asked) {
    lines.push_back(sentence_for(reason, verdict));
    told = told || reason == verdict.reason;
  }
  if (!told) lines.push_back(sentence_for(verdict.reason, verdict));
  if (verdict.detail == policy::ambiguous_request) {
    lines.emplace_back(
        "servers read this path or method in different ways, so the strictest rule applies");
  } else if (verdict.detail == policy::uninspected_connection) {
    lines.emplace_back(
        "this connection is not inspected, so the strictest rule for its host applies");
  }
  if (is_about_marked_file(verdict)) {
    lines.emplace_back("if it is harmless, a person can run: tipstaff private clear PATH");
  }
  return {.why = fmt::format("{}", fmt::join(lines, "\n")), .next = advice_for(verdict)};
}

std::string explain(const Question& question) {
  if (question.reasons.empty()) return "";
  const Verdict verdict{.reason = question.reasons.front(),
                        .asked = question.reasons,
                        .rule = question.rule,
                        .taint = question.taint,
                        .detail = question.detail,
                        .untrusted = question.untrusted};
  const auto [why, next] = explain(verdict);
  return wants_secret(verdict) ? why + "\n" + next : why;
}

std::string report(const Action& action, const Verdict& verdict) {
  const auto [why, next] = explain(verdict);
  std::string text = fmt::format("tipstaff: {} {}\n  ", verb_for(verdict), summary_of(action));
  for (const char character : next.empty() ? why : why + "\n" + next) {
    text += character;
    if (character == '\n') text += "  ";
  }
  return text + "\n";
}

}  // namespace tipstaff::text
