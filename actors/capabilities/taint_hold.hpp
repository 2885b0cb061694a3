#pragma once

#include <memory>
#include <string>

#include "actors/capabilities/bearer.hpp"

namespace tipstaff::capabilities {

/// Keeps a whole agent tainted for a while: its own traffic, the sessions that it has open and
/// those that it opens. It is all that a taint token gives. Make it with `std::make_shared`.
///
/// The taint is the lease of a session that has no token, and has its deadline in its name. So the
/// log holds both, and dropping this ends nothing.
class TaintHold : public std::enable_shared_from_this<TaintHold> {
 public:
  /// Takes up the hold that an earlier daemon left, if there is one.
  TaintHold(Services& services, AgentName agent);

  /// The taint lasts at least that long from now, and as long as any earlier raise asked for.
  void raise(const Bearer& bearer, const std::string& cause, Duration at_least, Then<void> then);

 private:
  /// Renews the hold that lasts longest, unless its time is up, and closes the others.
  void review();

  Services& services_;
  AgentName agent_;
  SessionId held_;
  actors::Subscription timer_;
};

}  // namespace tipstaff::capabilities
