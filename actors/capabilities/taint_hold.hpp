#pragma once

#include <memory>
#include <string>

#include "actors/capabilities/errand.hpp"

namespace tipstaff::capabilities {

/// Keeps a whole agent tainted for a while: its own traffic, the sessions that it has open and
/// those that it opens. It is all that a taint token gives. Make it with `std::make_shared`.
class TaintHold : public std::enable_shared_from_this<TaintHold> {
 public:
  explicit TaintHold(AgentName agent) : agent_{std::move(agent)} {}

  /// The taint lasts at least that long from now, and as long as any earlier raise asked for.
  void raise(const Bearer& bearer, const std::string& cause, Duration at_least, Then<void> then);

 private:
  [[nodiscard]] bool has_session(const World& world) const;
  void extend(const Bearer& bearer, const std::string& cause, Duration at_least, Then<void> then);

  AgentName agent_;
  /// The session whose lease is the taint.
  std::shared_ptr<Errand> errand_;
  Instant until_;
  actors::Subscription timer_;
};

}  // namespace tipstaff::capabilities
