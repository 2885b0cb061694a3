#include "kernel/base/sha256.hpp"

#include <openssl/evp.h>

#include <memory>
#include <stdexcept>

namespace tipstaff {

Digest sha256(std::string_view bytes) {
  return sha256({bytes});
}

Digest sha256(std::initializer_list<std::string_view> parts) {
  // Looking the algorithm up costs more than hashing a record, so it is done once.
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context{EVP_MD_CTX_new(),
                                                                        EVP_MD_CTX_free};

  bool sound = context && EVP_DigestInit_ex2(context.get(), algorithm, nullptr) == 1;
  for (const std::string_view part : parts) {
    sound = sound && EVP_DigestUpdate(context.get(), part.data(), part.size()) == 1;
  }

  Digest digest;
  if (!sound || EVP_DigestFinal_ex(context.get(), digest.bytes.data(), nullptr) != 1) {
    throw std::runtime_error("OpenSSL could not compute SHA-256");
  }
  return digest;
}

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
