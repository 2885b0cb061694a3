// Authenticated encryption with AES-256-GCM. The caller supplies the randomness.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace tipstaff::crypto {

constexpr std::size_t aead_key_size = 32;
constexpr std::size_t aead_nonce_size = 12;

/// The nonce, the ciphertext and the tag, joined. A nonce must never be used twice with one key.
/// `context` is authenticated but not included: name in it the place where the result is stored.
/// A key or a nonce of the wrong size is a fault.
std::string encrypt(std::string_view key, std::string_view nonce, std::string_view context,
                    std::string_view plain);

/// Empty when `sealed` was altered, or was made with another key or context.
std::optional<std::string> decrypt(std::string_view key, std::string_view context,
                                   std::string_view sealed);

}  // namespace tipstaff::crypto
