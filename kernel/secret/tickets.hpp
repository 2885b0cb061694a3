// The placeholders that fill-login types in the place of passwords.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schemas/scalars.hpp"

namespace tipstaff::secret {

constexpr std::chrono::minutes ticket_life{10};

/// Lets one request of one session carry a password.
struct Ticket {
  std::string placeholder;
  SessionId session;
  SecretName name;
  /// The password as it was when the person approved.
  std::string version;
  /// The name of the input that was filled. Empty when it has none.
  std::string field;
  /// The fill-login.
  AttemptId fill;
  Instant expires;
};

/// They are not recorded, so a restart voids them.
class Tickets {
 public:
  /// It voids the session's earlier ticket for that credential.
  void issue(Ticket ticket, Instant now);

  void drop_expired(Instant now);

  [[nodiscard]] bool any() const { return !unspent_.empty(); }
  [[nodiscard]] std::vector<Ticket> held_by(const SessionId& session, Instant now) const;

  /// True only the first time, and only before it expires.
  bool spend(std::string_view placeholder, Instant now);

 private:
  std::vector<Ticket> unspent_;
};

}  // namespace tipstaff::secret
