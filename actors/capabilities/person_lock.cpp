#include "actors/capabilities/person_lock.hpp"

#include <fmt/core.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>

#include <algorithm>

#include "actors/capabilities/token.hpp"
#include "kernel/base/limits.hpp"
#include "kernel/text/time.hpp"

namespace tipstaff::capabilities {
namespace {

constexpr std::size_t shortest_passphrase = 8;
constexpr std::size_t longest_passphrase = 1024;
constexpr std::size_t most_turns = 16;

constexpr unsigned free_guesses = 5;
constexpr Duration first_pause = std::chrono::seconds{1};
constexpr Duration longest_pause = std::chrono::minutes{5};

std::optional<Digest> scrypt(const std::string& passphrase, const Digest& salt) {
  constexpr std::uint64_t cost = 65536;
  constexpr std::uint64_t block_size = 8;

  Digest hash;
  const int done =
      EVP_PBE_scrypt(passphrase.data(), passphrase.size(), salt.bytes.data(), salt.bytes.size(),
                     cost, block_size, 1, 128 * mebibyte, hash.bytes.data(), hash.bytes.size());
  if (done != 1) return std::nullopt;
  return hash;
}

tl::unexpected<Refusal> cannot_derive() {
  return refused(RefusalCode::unavailable, "there is not enough memory to check a passphrase");
}

}  // namespace

PersonLock::PersonLock(actors::Loop& loop, const PersonSecret& secret, Store store)
    : loop_{loop}, secret_{secret}, store_{std::move(store)} {}

Digest PersonLock::fingerprint() const {
  const auto* verifier = std::get_if<Verifier>(&secret_);
  return verifier != nullptr ? verifier->salt : std::get<Digest>(secret_);
}

bool PersonLock::is_key(const Digest& hash) const {
  const auto* key = std::get_if<Digest>(&secret_);
  return key != nullptr && *key == hash;
}

bool PersonLock::has_passphrase() const {
  return std::holds_alternative<Verifier>(secret_);
}

void PersonLock::try_passphrase(std::string passphrase, Then<void> then, Peer peer) {
  Throttle* throttle = peer == Peer::owner ? &owner_ : &others_;
  passphrase.resize(std::min(passphrase.size(), longest_passphrase + 1));
  queue({throttle, [this, throttle, passphrase, then] { check(*throttle, passphrase, then); }},
        then);
}

void PersonLock::set_passphrase(std::string passphrase, Then<void> then) {
  if (passphrase.empty())
    return queue({&owner_, [this, then] { end_turn(then, replace({})); }}, then);
  if (passphrase.size() < shortest_passphrase || passphrase.size() > longest_passphrase) {
    return then(
        refused(RefusalCode::invalid, fmt::format("a passphrase has {} to {} characters",
                                                  shortest_passphrase, longest_passphrase)));
  }

  const Digest salt = random_digest();
  const auto keep = [this, salt, then](const std::optional<Digest>& hash) {
    end_turn(then, hash ? replace(Verifier{salt, *hash}) : cannot_derive());
  };
  queue({&owner_, [this, passphrase, salt, keep] { derive(passphrase, salt, keep); }}, then);
}

void PersonLock::queue(Turn turn, const Then<void>& then) {
  if (turn.throttle->queued >= most_turns) {
    return then(refused(RefusalCode::over_limit, "too many logins at once: try again"));
  }
  ++turn.throttle->queued;
  turns_.push_back(std::move(turn));
  if (turns_.size() == 1) loop_.post(turns_.front().take);
}

void PersonLock::end_turn(const Then<void>& then, Answer<void> answer) {
  --turns_.front().throttle->queued;
  turns_.pop_front();
  if (!turns_.empty()) loop_.post(turns_.front().take);
  then(std::move(answer));
}

void PersonLock::check(Throttle& throttle, std::string passphrase, const Then<void>& then) {
  const auto* verifier = std::get_if<Verifier>(&secret_);
  if (verifier == nullptr) {
    return end_turn(then, refused(RefusalCode::conflict, "no passphrase is set"));
  }

  // A clock that was set back must not lengthen the pause.
  throttle.paused_since = std::min(throttle.paused_since, loop_.now());
  if (const Duration left = throttle.paused_since + throttle.pause - loop_.now();
      left > Duration{}) {
    const std::string wait = text::format_duration(std::chrono::ceil<std::chrono::seconds>(left));
    return end_turn(
        then, refused(RefusalCode::over_limit, "too many wrong passphrases: try again in " + wait));
  }

  const auto compare = [this, &throttle, then,
                        wanted = verifier->hash](const std::optional<Digest>& hash) {
    if (!hash) return end_turn(then, cannot_derive());
    const int difference = CRYPTO_memcmp(hash->bytes.data(), wanted.bytes.data(), sizeof(Digest));
    end_turn(then, count(throttle, difference == 0));
  };
  derive(std::move(passphrase), verifier->salt, compare);
}

Answer<void> PersonLock::count(Throttle& throttle, bool right) {
  throttle.wrong = right ? 0 : throttle.wrong + 1;
  throttle.paused_since = loop_.now();
  throttle.pause = throttle.wrong < free_guesses
                       ? Duration{}
                       : std::clamp(2 * throttle.pause, first_pause, longest_pause);
  if (right) return {};
  return refused(RefusalCode::forbidden, "the passphrase is wrong");
}

Answer<void> PersonLock::replace(const std::optional<Verifier>& verifier) {
  const auto stored = store_(verifier);
  if (!stored) return refused(RefusalCode::unavailable, stored.error());

  secret_ = *stored;
  ++generation_;
  return count(owner_, true).and_then([&] { return count(others_, true); });
}

void PersonLock::derive(std::string passphrase, const Digest& salt, Derived done) {
  auto work = [&loop = loop_, passphrase = std::move(passphrase), salt,
               done = std::move(done)]() mutable {
    loop.post([done = std::move(done), hash = scrypt(passphrase, salt)] { done(hash); });
  };
  worker_ = std::jthread{std::move(work)};
}

}  // namespace tipstaff::capabilities
