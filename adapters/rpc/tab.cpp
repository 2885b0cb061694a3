#include "adapters/rpc/tab.hpp"

#include <fmt/format.h>
#include <kj/exception.h>

#include <string>
#include <utility>

namespace tipstaff::rpc {
namespace {

// Roughly what each takes beside its content.
constexpr std::size_t weight_of_call = 8 * kibibyte;
constexpr std::size_t weight_of_capability = 2 * kibibyte;

actors::Share strangers_share() {
  return actors::Quota{Tab::strangers_room}.share_of({});
}

}  // namespace

Tab::Tab(Quotas& quotas, std::shared_ptr<void> seat)
    : quotas_{&quotas},
      seat_{std::move(seat)},
      messages_{strangers_share()},
      calls_{strangers_share()},
      replies_{strangers_share()} {}

Answer<void> Tab::sign(const api::Identity& identity) {
  if (signed_) return {};

  // Auditors have no agent, and so count as one.
  const auto share_in = [&](actors::Quota& quota) {
    return identity.role == api::Role::person ? actors::Share{} : quota.share_of(identity.agent);
  };
  connection_ = share_in(quotas_->connections);
  if (!connection_.resize(1)) {
    return refused(RefusalCode::over_limit,
                   fmt::format("the agent has {} connections to the API (limits.connections)",
                               quotas_->connections.limit()));
  }

  messages_ = share_in(quotas_->messages);
  calls_ = share_in(quotas_->calls);
  replies_ = share_in(quotas_->replies);
  signed_ = true;
  seat_.reset();
  return {};
}

void Tab::close() {
  seat_.reset();
  connection_ = {};
  replies_ = {};
}

actors::Share Tab::for_capability() const {
  actors::Share share = calls_.another();
  share.set(weight_of_capability);
  return share;
}

Answer<std::shared_ptr<actors::Share>> Tab::admit_call(std::size_t size) {
  auto share = std::make_shared<actors::Share>(calls_.another());
  if (share->resize(size + weight_of_call)) return share;
  return refused(RefusalCode::over_limit,
                 signed_ ? actors::backlog_is_full("calls and capabilities", quotas_->calls.limit())
                         : "too many logins at once: try again");
}

void Tab::admit_reply(std::size_t size) {
  if (size > weight_of_call && replies_.exhausted()) {
    const std::string why = actors::backlog_is_full("unread replies", quotas_->replies.limit());
    kj::throwFatalException(
        {kj::Exception::Type::OVERLOADED, __FILE__, __LINE__, kj::str(why.c_str())});
  }
  replies_.set(replies_.size() + size);
}

}  // namespace tipstaff::rpc
