#include "adapters/store/seal.hpp"

#include "adapters/store/layout.hpp"
#include "kernel/base/sha256.hpp"

namespace tipstaff::store {
namespace {

constexpr std::size_t sums_size = 2 * sizeof(std::uint64_t);

std::string sums_of(const merkle::Locator& locator) {
  std::string bytes;
  append_number(bytes, locator.plain);
  append_number(bytes, locator.weighted);
  return bytes;
}

/// No note can hold a NUL, so this signature can never pass for a checkpoint's.
std::string locator_statement(const Seal& seal) {
  return std::string{"tipstaff locator"} + '\0' + sums_of(seal.locator) + seal.checkpoint;
}

}  // namespace

SealingKey::SealingKey(std::string_view seed) : signer{seed} {
  public_key.bytes = signer.public_key();
  public_key.name = "tipstaff/" + hex(sha256(public_key.bytes)).substr(0, 16);
}

Seal make_seal(const SealingKey& key, const Tally& tally) {
  Seal seal{.head = tally.tree.head(), .locator = tally.locator};
  seal.checkpoint = merkle::sign_checkpoint(key.signer, key.public_key.name, seal.head);
  seal.locator_signature = key.signer.sign(locator_statement(seal));
  return seal;
}

std::string stored_form(const Seal& seal) {
  return sums_of(seal.locator) + seal.locator_signature + seal.checkpoint;
}

Result<Seal> open_seal(const merkle::PublicKey& key, std::string_view stored) {
  constexpr std::size_t note_start = sums_size + crypto::ed25519_signature_size;
  if (stored.size() < note_start) return failure("is cut short");

  Seal seal{
      .checkpoint = std::string{stored.substr(note_start)},
      .locator = {.plain = number_in(stored.substr(0, 8)),
                  .weighted = number_in(stored.substr(8, 8))},
      .locator_signature = std::string{stored.substr(sums_size, crypto::ed25519_signature_size)},
  };
  const auto head = merkle::open_checkpoint(key, seal.checkpoint);
  if (!head) return failure(head.error());
  seal.head = *head;

  if (!crypto::signed_by(key.bytes, locator_statement(seal), seal.locator_signature)) {
    return failure("has a locator whose signature does not match it");
  }
  return seal;
}

}  // namespace tipstaff::store
