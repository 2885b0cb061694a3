#include "adapters/sandbox/java_keystore.hpp"

#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/sha.h>

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace tipstaff::sandbox {
namespace {

void put_number(std::string& out, std::uint64_t number, int bytes) {
  for (int shift = 8 * (bytes - 1); shift >= 0; shift -= 8) {
    out += static_cast<char>(number >> shift);
  }
}

void put_sized(std::string& out, std::string_view content, int size_bytes) {
  put_number(out, content.size(), size_bytes);
  out += content;
}

std::vector<std::string> der_certificates(std::string_view bundle) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> in{
      BIO_new_mem_buf(bundle.data(), static_cast<int>(bundle.size())), BIO_free};
  std::vector<std::string> certificates;
  char* kind = nullptr;
  char* headers = nullptr;
  unsigned char* der = nullptr;
  long size = 0;
  while (PEM_read_bio(in.get(), &kind, &headers, &der, &size) == 1) {
    if (std::string_view{kind} == PEM_STRING_X509) certificates.emplace_back(der, der + size);
    OPENSSL_free(kind);
    OPENSSL_free(headers);
    OPENSSL_free(der);
  }
  return certificates;
}

/// The format's check value: SHA-1 over the password in UTF-16, a fixed phrase, and the store.
std::string keystore_seal(const std::string& store) {
  std::string sealed;
  for (const char letter : std::string_view{"changeit"}) {
    put_number(sealed, letter, 2);
  }
  sealed += "Mighty Aphrodite" + store;

  std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
  EVP_Digest(sealed.data(), sealed.size(), digest.data(), nullptr, EVP_sha1(), nullptr);
  return {digest.begin(), digest.end()};
}

}  // namespace

std::string java_keystore(std::string_view bundle) {
  constexpr std::uint32_t magic = 0xfeedfeed;
  constexpr std::uint32_t version = 2;
  constexpr std::uint32_t trusted_certificate = 2;

  const auto certificates = der_certificates(bundle);
  std::string store;
  put_number(store, magic, 4);
  put_number(store, version, 4);
  put_number(store, certificates.size(), 4);
  for (std::size_t at = 0; at < certificates.size(); ++at) {
    put_number(store, trusted_certificate, 4);
    put_sized(store, "root-" + std::to_string(at), 2);
    put_number(store, 0, 8);  // When it was added.
    put_sized(store, "X.509", 2);
    put_sized(store, certificates[at], 4);
  }
  return store + keystore_seal(store);
}

}  // namespace tipstaff::sandbox
