#include "kernel/base/sha256.hpp"

#include <openssl/sha.h>

namespace tipstaff {

Digest sha256(std::string_view bytes) {
  return sha256({bytes});
}

// The EVP interface allocates and locks for each digest, which costs as much as hashing a record.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
Digest sha256(std::initializer_list<std::string_view> parts) {
  SHA256_CTX context;
  SHA256_Init(&context);
  for (const std::string_view part : parts) {
    SHA256_Update(&context, part.data(), part.size());
  }

  Digest digest;
  SHA256_Final(digest.bytes.data(), &context);
  return digest;
}
#pragma GCC diagnostic pop

std::string_view bytes_of(const Digest& digest) {
  return {reinterpret_cast<const char*>(digest.bytes.data()), digest.bytes.size()};
}

std::string hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  text.reserve(bytes.size() * 2);
  for (const unsigned char byte : bytes) {
    text += digits[byte >> 4U];
    text += digits[byte & 0xfU];
  }
  return text;
}

std::string hex(const Digest& digest) {
  return hex(bytes_of(digest));
}

}  // namespace tipstaff
