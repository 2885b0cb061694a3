// Checkpoints in the C2SP tlog-checkpoint format, as C2SP signed notes with Ed25519.
#pragma once

#include <string>
#include <string_view>

#include "kernel/base/result.hpp"
#include "kernel/crypto/ed25519.hpp"
#include "kernel/merkle/tree.hpp"

namespace tipstaff::merkle {

/// The public half of a log's key. Its name is also the origin of that log's checkpoints.
struct PublicKey {
  std::string name;
  std::string bytes;

  bool operator==(const PublicKey&) const = default;
};

/// The verifier key of the signed-note format: NAME+ID+KEY.
std::string to_string(const PublicKey& key);

/// Takes the key with or without a final newline.
Result<PublicKey> parse_public_key(std::string_view text);

/// The text of a note, once it is known to carry the key's signature. Other signatures, such as a
/// witness's, are passed over.
Result<std::string_view> open_note(const PublicKey& key, std::string_view note);

std::string sign_checkpoint(const crypto::Signer& signer, const std::string& name,
                            const Head& head);

/// The tree that the key has signed for. A failure completes "the checkpoint ...".
Result<Head> open_checkpoint(const PublicKey& key, std::string_view note);

}  // namespace tipstaff::merkle
