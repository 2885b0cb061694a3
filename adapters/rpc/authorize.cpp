// The three calls that stand before a tool, as one.
#include "adapters/rpc/client.hpp"
#include "kernel/tool/unapproved.hpp"

namespace tipstaff::rpc {

Answer<api::Ruling> Session::follow(const api::Call& call, const api::Ruling& asked,
                                    Duration patience) {
  const ApprovalId approval = asked.verdict.approval.value_or(ApprovalId{});
  const auto progress = wait(approval, patience);
  if (!progress) return refused(progress.error());

  const ApprovalStatus status = progress->status;
  if (status == ApprovalStatus::pending) return asked;
  const bool approved = status == ApprovalStatus::approved || status == ApprovalStatus::granted;
  return approved ? spend(approval, call) : tool::unapproved(call, asked.verdict, status);
}

Answer<api::Ruling> Session::authorize(const api::Call& call,
                                       const std::function<bool(const api::Ruling&)>& heartbeat) {
  Answer<api::Ruling> ruling = ask(call);
  while (ruling && ruling->verdict.outcome == Outcome::ask) {
    if (heartbeat && !heartbeat(*ruling)) {
      return withdraw(ruling->verdict.approval.value_or(ApprovalId{})).map([&] {
        return tool::unapproved(call, ruling->verdict, ApprovalStatus::withdrawn);
      });
    }
    ruling = follow(call, *ruling);
  }
  return ruling;
}

}  // namespace tipstaff::rpc
