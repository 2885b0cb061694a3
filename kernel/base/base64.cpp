#include "kernel/base/base64.hpp"

#include <openssl/evp.h>

#include <climits>
#include <stdexcept>

namespace tipstaff {

std::string base64(std::string_view bytes) {
  if (bytes.size() > INT_MAX / 2) throw std::length_error("too many bytes for base64");

  // OpenSSL also writes a final NUL, for which a string always has room.
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  if (text.size() % 4 != 0 || text.size() > INT_MAX / 2) return std::nullopt;

  std::string bytes(text.size() / 4 * 3, '\0');
  if (EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                      reinterpret_cast<const unsigned char*>(text.data()),
                      static_cast<int>(text.size())) < 0) {
    return std::nullopt;
  }
  if (text.ends_with("=")) bytes.pop_back();
  if (text.ends_with("==")) bytes.pop_back();

  // OpenSSL forgives white space and stray bits, which would give one value several spellings.
  if (base64(bytes) != text) return std::nullopt;
  return bytes;
}

}  // namespace tipstaff
