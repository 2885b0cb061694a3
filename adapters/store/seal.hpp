// What the log's key says about the records so far.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "kernel/merkle/checkpoint.hpp"
#include "kernel/merkle/locator.hpp"

namespace tipstaff::store {

/// The records so far, reduced to what a seal needs. Record `seq` is leaf `seq` - 1.
struct Tally {
  merkle::Frontier tree;
  merkle::Locator locator;

  void add(const Digest& leaf, const merkle::Frontier::Completed& completed = {}) {
    tree.push(leaf, completed);
    locator.add(tree.size(), leaf);
  }

  [[nodiscard]] std::uint64_t size() const { return tree.size(); }

  bool operator==(const Tally&) const = default;
};

/// A log's private key.
struct SealingKey {
  explicit SealingKey(std::string_view seed);

  crypto::Signer signer;
  merkle::PublicKey public_key;
};

/// A checkpoint, and a signed locator by which one altered record can be named.
struct Seal {
  std::string checkpoint;
  merkle::Head head;
  merkle::Locator locator;
  std::string locator_signature;
};

Seal make_seal(const SealingKey& key, const Tally& tally);

std::string stored_form(const Seal& seal);

/// Checks both signatures. A failure completes "the checkpoint ...".
Result<Seal> open_seal(const merkle::PublicKey& key, std::string_view stored);

}  // namespace tipstaff::store
