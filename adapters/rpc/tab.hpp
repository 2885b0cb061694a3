// What a connection makes the daemon hold, counted against the agent that logged in on it.
#pragma once

#include <cstddef>
#include <memory>

#include "actors/capabilities/answer.hpp"
#include "actors/quota.hpp"
#include "kernel/base/limits.hpp"
#include "schemas/api.values.hpp"

namespace tipstaff::rpc {

/// For all of the server's connections.
struct Quotas {
  explicit Quotas(const Limits& limits)
      : connections{limits.connections},
        messages{limits.agent_backlog},
        calls{limits.agent_backlog},
        replies{limits.agent_backlog} {}

  actors::Quota connections;
  /// Those that are being read, or have not reached a capability yet.
  actors::Quota messages;
  /// Those under way, and the capabilities that are held.
  actors::Quota calls;
  /// Those that the client has not read.
  actors::Quota replies;
};

/// A stranger's has little room, and a person's has no limit.
class Tab {
 public:
  /// `seat` is kept until a login.
  Tab(Quotas& quotas, std::shared_ptr<void> seat);

  /// The first login says whose it is. It is refused when the agent has too many connections.
  Answer<void> sign(const api::Identity& identity);
  [[nodiscard]] bool is_signed() const { return signed_; }

  /// Comes before the socket is closed.
  void close();

  /// Both are empty.
  [[nodiscard]] actors::Share for_messages() const { return messages_.another(); }
  [[nodiscard]] actors::Share& unread() { return replies_; }

  [[nodiscard]] actors::Share for_capability() const;
  Answer<std::shared_ptr<actors::Share>> admit_call(std::size_t size);

  /// Throws when the reply is large and the agent has too much unread. That loses the call.
  void admit_reply(std::size_t size);

  /// What a stranger can send in one message, and have waiting in each place.
  static constexpr std::size_t strangers_room = 64 * kibibyte;

 private:
  Quotas* quotas_;
  std::shared_ptr<void> seat_;
  bool signed_ = false;
  actors::Share connection_;
  actors::Share messages_;
  actors::Share calls_;
  actors::Share replies_;
};

}  // namespace tipstaff::rpc
