#include "kernel/crypto/ed25519.hpp"

#include <openssl/evp.h>

#include <stdexcept>

namespace tipstaff::crypto {
namespace {

using SigningContext = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;

const unsigned char* unsigned_bytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

}  // namespace

Signer::Signer(std::string_view seed)
    : key_{EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, unsigned_bytes(seed),
                                        seed.size()),
           EVP_PKEY_free} {
  if (!key_) throw std::invalid_argument("an Ed25519 key has 32 bytes");
}

std::string Signer::public_key() const {
  std::string key(ed25519_key_size, '\0');
  std::size_t size = key.size();
  if (EVP_PKEY_get_raw_public_key(key_.get(), reinterpret_cast<unsigned char*>(key.data()),
                                  &size) != 1) {
    throw std::runtime_error("OpenSSL could not derive an Ed25519 public key");
  }
  return key;
}

std::string Signer::sign(std::string_view message) const {
  const SigningContext context{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  std::string signature(ed25519_signature_size, '\0');
  std::size_t size = signature.size();

  if (!context || EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, key_.get()) != 1 ||
      EVP_DigestSign(context.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                     unsigned_bytes(message), message.size()) != 1) {
    throw std::runtime_error("OpenSSL could not sign with Ed25519");
  }
  return signature;
}

bool signed_by(std::string_view public_key, std::string_view message, std::string_view signature) {
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key{
      EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, unsigned_bytes(public_key),
                                  public_key.size()),
      EVP_PKEY_free};
  const SigningContext context{EVP_MD_CTX_new(), EVP_MD_CTX_free};

  return key && context &&
         EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, key.get()) == 1 &&
         EVP_DigestVerify(context.get(), unsigned_bytes(signature), signature.size(),
                          unsigned_bytes(message), message.size()) == 1;
}

}  // namespace tipstaff::crypto
