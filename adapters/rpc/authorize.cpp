// The three calls that stand before a tool, as one.
#include "adapters/rpc/client.hpp"
#include "kernel/text/explain.hpp"
#include "kernel/tool/call.hpp"

namespace tipstaff::rpc {
namespace {

api::Ruling unapproved(const api::Call& call, Verdict verdict, ApprovalStatus status) {
  verdict.outcome = Outcome::deny;
  verdict.reason = Reason::unanswered;
  if (status == ApprovalStatus::denied) verdict.reason = Reason::person_denied;
  if (status == ApprovalStatus::withdrawn) verdict.reason = Reason::withdrawn;
  if (status == ApprovalStatus::spent) verdict.reason = Reason::not_approved;
  return {verdict, text::report(tool::describe_call(call.tool, call.arguments).action, verdict)};
}

}  // namespace

Answer<api::Ruling> Session::authorize(const api::Call& call,
                                       const std::function<bool(const api::Ruling&)>& heartbeat) {
  Answer<api::Ruling> asked = ask(call);
  if (!asked || asked->verdict.outcome != Outcome::ask) return asked;
  const ApprovalId approval = asked->verdict.approval.value_or(ApprovalId{});

  ApprovalStatus status = ApprovalStatus::pending;
  while (status == ApprovalStatus::pending) {
    if (heartbeat && !heartbeat(*asked)) {
      return withdraw(approval).map(
          [&] { return unapproved(call, asked->verdict, ApprovalStatus::withdrawn); });
    }
    const auto progress = wait(approval);
    if (!progress) return refused(progress.error());
    status = progress->status;
  }

  const bool approved = status == ApprovalStatus::approved || status == ApprovalStatus::granted;
  return approved ? spend(approval, call) : unapproved(call, asked->verdict, status);
}

}  // namespace tipstaff::rpc
