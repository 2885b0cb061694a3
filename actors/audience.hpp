#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "actors/runtime.hpp"

namespace tipstaff::actors {

/// Those who wait for outward effects. Any of them may subscribe or leave from inside a handler,
/// and one that throws does not stop the others from hearing.
class Audience {
 public:
  Subscription watch(std::string subject, ReplyHandler heard);
  Subscription follow(std::function<void(const Record&)> seen);

  /// Releases the effects of a record that is in the log: its reply, then its notices.
  void release(const Record& record, const ReplyHandler& done);

  /// The last record that was released, or that recovery found in the log.
  [[nodiscard]] std::uint64_t released_seq() const { return released_seq_; }
  void skip_to(std::uint64_t seq) { released_seq_ = seq; }

  void tell_watchers(const std::string& subject, const Reply& reply);
  void tell_all_watchers(const Reply& reply);

  /// Calls `done`, if there is one.
  static void answer(const ReplyHandler& done, const Reply& reply);

 private:
  using Follower = std::function<void(const Record&)>;
  using Followers = std::vector<std::weak_ptr<Follower>>;
  using Watchers = std::multimap<std::string, std::weak_ptr<ReplyHandler>>;

  static void tell(Watchers::iterator first, Watchers::iterator last, const Reply& reply);

  // Shared, because a subscription may outlive the audience.
  std::shared_ptr<Watchers> watchers_ = std::make_shared<Watchers>();
  // Replaced rather than changed, because one may join while the others are being told.
  std::shared_ptr<const Followers> followers_ = std::make_shared<Followers>();
  std::uint64_t released_seq_ = 0;
};

}  // namespace tipstaff::actors
