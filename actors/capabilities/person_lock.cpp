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

void PersonLock::try_passphrase(std::string passphrase, Then<void> then) {
  passphrase.resize(std::min(passphrase.size(), longest_passphrase + 1));
  queue([this, passphrase, then] { check(passphrase, then); }, then);
}

void PersonLock::set_passphrase(std::string passphrase, Then<void> then) {
  if (passphrase.empty()) return queue([this, then] { end_turn(then, replace({})); }, then);
  if (passphrase.size() < shortest_passphrase || passphrase.size() > longest_passphrase) {
    return then(
        refused(RefusalCode::invalid, fmt::format("a passphrase has {} to {} characters",
                                                  shortest_passphrase, longest_passphrase)));
  }

  const Digest salt = random_digest();
  const auto keep = [this, salt, then](const std::optional<Digest>& hash) {
    end_turn(then, hash ? replace(Verifier{salt, *hash}) : cannot_derive());
  };
  queue([this, passphrase = std::move(passphrase), salt, keep] { derive(passphrase, salt, keep); },
        then);
}

void PersonLock::queue(std::function<void()> turn, const Then<void>& then) {
  if (turns_.size() >= most_turns) {
    return then(refused(RefusalCode::over_limit, "too many logins at once: try again"));
  }
  turns_.push_back(std::move(turn));
  if (turns_.size() == 1) loop_.post(turns_.front());
}

void PersonLock::end_turn(const Then<void>& then, Answer<void> answer) {
  turns_.pop_front();
  if (!turns_.empty()) loop_.post(turns_.front());
  then(std::move(answer));
}

void PersonLock::check(std::string passphrase, const Then<void>& then) {
  const auto* verifier = std::get_if<Verifier>(&secret_);
  if (verifier == nullptr) {
    return end_turn(then, refused(RefusalCode::conflict, "no passphrase is set"));
  }

  // A clock that was set back must not lengthen the pause.
  paused_since_ = std::min(paused_since_, loop_.now());
  if (const Duration left = paused_since_ + pause_ - loop_.now(); left > Duration{}) {
    const std::string wait = text::format_duration(std::chrono::ceil<std::chrono::seconds>(left));
    return end_turn(
        then, refused(RefusalCode::over_limit, "too many wrong passphrases: try again in " + wait));
  }

  const auto compare = [this, then, wanted = verifier->hash](const std::optional<Digest>& hash) {
    if (!hash) return end_turn(then, cannot_derive());
    const int difference = CRYPTO_memcmp(hash->bytes.data(), wanted.bytes.data(), sizeof(Digest));
    end_turn(then, count(difference == 0));
  };
  derive(std::move(passphrase), verifier->salt, compare);
}

Answer<void> PersonLock::count(bool right) {
  wrong_ = right ? 0 : wrong_ + 1;
  paused_since_ = loop_.now();
  pause_ = wrong_ < free_guesses ? Duration{} : std::clamp(2 * pause_, first_pause, longest_pause);
  if (right) return {};
  return refused(RefusalCode::forbidden, "the passphrase is wrong");
}

Answer<void> PersonLock::replace(const std::optional<Verifier>& verifier) {
  const auto stored = store_(verifier);
  if (!stored) return refused(RefusalCode::unavailable, stored.error());

  secret_ = *stored;
  ++generation_;
  return count(true);
}

void PersonLock::derive(std::string passphrase, const Digest& salt, Derived done) {
  auto work = [&loop = loop_, passphrase = std::move(passphrase), salt,
               done = std::move(done)]() mutable {
    loop.post([done = std::move(done), hash = scrypt(passphrase, salt)] { done(hash); });
  };
  worker_ = std::jthread{std::move(work)};
}

}  // namespace tipstaff::capabilities
