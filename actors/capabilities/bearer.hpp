// A capability's way to the actors, which checks its token each time.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "actors/capabilities/answer.hpp"
#include "actors/capabilities/services.hpp"

namespace tipstaff::capabilities {

class Bearer {
 public:
  /// For a person who has just logged in.
  explicit Bearer(Services& services)
      : services_{&services}, generation_{services.person_lock.generation()}, peer_{Peer::owner} {}

  Bearer(Services& services, const Digest& token, Peer peer)
      : services_{&services}, token_{token}, peer_{peer} {}

  /// For a capability that is derived from this one and has a token of its own.
  [[nodiscard]] Bearer with(const Digest& token) const { return {*services_, token, peer_}; }

  /// The same token, as it is held inside a sandbox.
  [[nodiscard]] Bearer confined() const { return {*services_, token_.value(), Peer::sandbox}; }

  [[nodiscard]] Peer peer() const { return peer_; }
  [[nodiscard]] Services& services() const { return *services_; }
  [[nodiscard]] actors::Runtime& runtime() const { return services_->runtime; }
  [[nodiscard]] const World& world() const { return runtime().world(); }

  /// Refuses once the token is revoked.
  [[nodiscard]] Answer<void> check_token() const;

  /// Also refuses while the store is failing.
  [[nodiscard]] Answer<void> check() const;

  /// Gives the inputs to their actors in one turn, so that they share an fsync. The answer is the
  /// first refusal, or else the reply to the last.
  void submit(std::vector<Message> inputs, Then<Reply> then) const;

  /// For an input whose reply says no more than that it was taken.
  void tell(Stream to, Input input, Then<void> then) const;

  /// Answers with what `look` makes of the actors' state, once that state is in the log.
  template <class Value, class Look>
  void show(Then<Value> then, Look look) const {
    if (const auto allowed = check(); !allowed) return then(refused(allowed.error()));

    Answer<Value> seen = look(world());
    runtime().when_recorded([then = std::move(then), seen = std::move(seen)](const Reply& reply) {
      if (const auto* refusal = std::get_if<Refusal>(&reply)) return then(refused(*refusal));
      then(seen);
    });
  }

 private:
  Services* services_;
  /// Empty for a person.
  std::optional<Digest> token_;
  std::uint64_t generation_ = 0;
  Peer peer_;
};

/// Passes a refusal on to `then`, and gives a reply to `make`, which makes the answer of it.
template <class Value, class Make>
Then<Reply> on_reply(Then<Value> then, Make make) {
  return [then = std::move(then), make = std::move(make)](const Answer<Reply>& reply) {
    if (!reply) return then(refused(reply.error()));
    then(make(*reply));
  };
}

Then<Reply> on_reply(Then<void> then);

}  // namespace tipstaff::capabilities
