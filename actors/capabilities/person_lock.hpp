// What stands between a caller and the Person capability: a key, or else a passphrase.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <thread>
#include <variant>

#include "actors/capabilities/answer.hpp"
#include "actors/capabilities/peer.hpp"
#include "actors/ports/loop.hpp"

namespace tipstaff::capabilities {

/// Checks a passphrase and does not give it away: scrypt with N = 2^16, r = 8 and p = 1.
struct Verifier {
  Digest salt;
  Digest hash;
};

/// The hash of the Person key, or the verifier of a passphrase.
using PersonSecret = std::variant<Digest, Verifier>;

/// One for the daemon, so that guesses are limited across the API and the console together.
class PersonLock {
 public:
  /// Stores a verifier, or without one makes a new key, and gives what is then in force.
  using Store = std::function<Result<PersonSecret>(const std::optional<Verifier>&)>;

  PersonLock(actors::Loop& loop, const PersonSecret& secret, Store store);

  [[nodiscard]] bool is_key(const Digest& hash) const;
  [[nodiscard]] bool has_passphrase() const;

  /// It rises when the secret changes, and a login from before that is void.
  [[nodiscard]] std::uint64_t generation() const { return generation_; }

  /// Differs for each secret. Unlike the generation, it is the same after a restart.
  [[nodiscard]] Digest fingerprint() const;

  /// A wrong one is `forbidden`. After five in a row, each try is `over_limit` until a pause is
  /// over, which starts at a second and doubles up to five minutes.
  /// The daemon's own user is counted apart, so that nobody else's guesses can lock them out.
  void try_passphrase(std::string passphrase, Then<void> then, Peer peer = Peer::other);

  /// An empty one goes back to a key.
  void set_passphrase(std::string passphrase, Then<void> then);

 private:
  using Derived = std::function<void(const std::optional<Digest>&)>;

  struct Throttle {
    std::size_t queued = 0;
    unsigned wrong = 0;
    Instant paused_since;
    Duration pause{};
  };

  struct Turn {
    Throttle* throttle;
    std::function<void()> take;
  };

  /// Turns are taken one at a time, so that guesses sent together are counted one by one.
  void queue(Turn turn, const Then<void>& then);
  void end_turn(const Then<void>& then, Answer<void> answer);

  void check(Throttle& throttle, std::string passphrase, const Then<void>& then);
  Answer<void> count(Throttle& throttle, bool right);
  Answer<void> replace(const std::optional<Verifier>& verifier);

  /// It takes a fifth of a second, so it is done beside the loop.
  void derive(std::string passphrase, const Digest& salt, Derived done);

  actors::Loop& loop_;
  PersonSecret secret_;
  Store store_;
  std::uint64_t generation_ = 0;

  Throttle owner_;
  Throttle others_;
  std::deque<Turn> turns_;
  std::jthread worker_;
};

}  // namespace tipstaff::capabilities
