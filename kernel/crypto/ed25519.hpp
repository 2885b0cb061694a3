// Ed25519 signatures (RFC 8032), which need no randomness once there is a key.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

struct evp_pkey_st;

namespace tipstaff::crypto {

constexpr std::size_t ed25519_key_size = 32;
constexpr std::size_t ed25519_signature_size = 64;

/// A private key. Any thread may sign with it.
class Signer {
 public:
  /// `seed` is 32 secret random bytes. Another size is a fault.
  explicit Signer(std::string_view seed);

  [[nodiscard]] std::string public_key() const;
  [[nodiscard]] std::string sign(std::string_view message) const;

 private:
  std::shared_ptr<evp_pkey_st> key_;
};

bool signed_by(std::string_view public_key, std::string_view message, std::string_view signature);

}  // namespace tipstaff::crypto
