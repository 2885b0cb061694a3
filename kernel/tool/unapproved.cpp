#include "kernel/tool/unapproved.hpp"

#include "kernel/text/explain.hpp"
#include "kernel/tool/call.hpp"

namespace tipstaff::tool {

api::Ruling unapproved(const api::Call& call, Verdict verdict, ApprovalStatus status) {
  verdict.outcome = Outcome::deny;
  verdict.reason = Reason::unanswered;
  if (status == ApprovalStatus::denied) verdict.reason = Reason::person_denied;
  if (status == ApprovalStatus::withdrawn) verdict.reason = Reason::withdrawn;
  if (status == ApprovalStatus::spent) verdict.reason = Reason::not_approved;
  return {verdict, text::report(describe_call(call.tool, call.arguments).action, verdict)};
}

}  // namespace tipstaff::tool
