#include "adapters/sandbox/java_keystore.hpp"

#include <openssl/sha.h>

#include <array>
#include <cstdint>
#include <vector>

#include "kernel/base/base64.hpp"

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

// OpenSSL's PEM reader would take a few milliseconds of every sandbox's start.
std::vector<std::string> der_certificates(std::string_view bundle) {
  constexpr std::string_view opening = "-----BEGIN CERTIFICATE-----";

  std::vector<std::string> certificates;
  for (std::size_t at = bundle.find(opening); at != std::string_view::npos;
       at = bundle.find(opening)) {
    bundle.remove_prefix(at + opening.size());
    std::string text{bundle.substr(0, bundle.find('-'))};
    std::erase_if(text, [](char letter) { return static_cast<unsigned char>(letter) <= ' '; });
    if (auto der = from_base64(text); der && !der->empty()) certificates.push_back(std::move(*der));
  }
  return certificates;
}

/// The format's check value: SHA-1 over the password in UTF-16, a fixed phrase, and the store.
std::string keystore_seal(const std::string& store) {
  std::string salt;
  for (const char letter : std::string_view{"changeit"}) {
    put_number(salt, letter, 2);
  }
  salt += "Mighty Aphrodite";

  std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
  // The newer interface takes milliseconds to start, and every sandbox would wait for it.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  SHA_CTX context;
  SHA1_Init(&context);
  SHA1_Update(&context, salt.data(), salt.size());
  SHA1_Update(&context, store.data(), store.size());
  SHA1_Final(digest.data(), &context);
#pragma GCC diagnostic pop
  return {digest.begin(), digest.end()};
}

}  // namespace

std::string java_keystore(std::string_view bundle) {
  constexpr std::uint32_t magic = 0xfeedfeed;
  constexpr std::uint32_t version = 2;
  constexpr std::uint32_t trusted_certificate = 2;

  const auto certificates = der_certificates(bundle);
  std::string store;
  store.reserve(bundle.size());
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
  store += keystore_seal(store);
  return store;
}

}  // namespace tipstaff::sandbox
