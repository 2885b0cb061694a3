// How much of one thing each agent has, so that none can take it all.
#pragma once

#include <fmt/format.h>

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "schemas/scalars.hpp"

namespace tipstaff::actors {

/// A part of one agent's quota, which goes back when this is destroyed, on whatever thread. It may
/// outlive the quota. One that no quota gave out is never refused.
class Share {
 public:
  Share() = default;
  Share(Share&& other) noexcept
      : account_{std::move(other.account_)}, size_{std::exchange(other.size_, 0)} {}
  Share& operator=(Share other) noexcept {
    std::swap(account_, other.account_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Share() { set(0); }

  /// It can grow unless the agent's other shares have reached the limit. So no request is too large
  /// by itself, and the total passes the limit by one share at most.
  [[nodiscard]] bool resize(std::size_t size) {
    if (size > size_ && account_ && account_->used - size_ >= account_->limit) return false;
    set(size);
    return true;
  }

  /// For what is held already, and cannot be refused.
  void set(std::size_t size) {
    if (account_) account_->used += size - size_;
    size_ = size;
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Whether the agent has reached the limit.
  [[nodiscard]] bool exhausted() const { return account_ && account_->used >= account_->limit; }

  /// Another of the same agent's, empty.
  [[nodiscard]] Share another() const { return Share{account_}; }

 private:
  friend class Quota;

  struct Account {
    std::size_t limit = 0;
    std::atomic<std::size_t> used = 0;
  };

  explicit Share(std::shared_ptr<Account> account) : account_{std::move(account)} {}

  std::shared_ptr<Account> account_;
  std::size_t size_ = 0;
};

/// It stays on one thread.
class Quota {
 public:
  explicit Quota(std::size_t limit) : limit_{limit} {}

  [[nodiscard]] std::size_t limit() const { return limit_; }

  /// An empty share.
  [[nodiscard]] Share share_of(const AgentName& agent) {
    std::shared_ptr<Share::Account>& account = accounts_[agent];
    if (!account) {
      account = std::make_shared<Share::Account>();
      account->limit = limit_;
    }
    return Share{account};
  }

 private:
  std::size_t limit_;
  std::map<AgentName, std::shared_ptr<Share::Account>> accounts_;
};

/// The refusal for `Limits::agent_backlog`. `what` is as in "calls under way".
inline std::string backlog_is_full(std::string_view what, std::size_t limit) {
  return fmt::format(
      "the agent has {} bytes of {} (limits.agent_backlog): try again when some have ended", limit,
      what);
}

}  // namespace tipstaff::actors
