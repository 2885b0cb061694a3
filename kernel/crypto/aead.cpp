#include "kernel/crypto/aead.hpp"

#include <openssl/evp.h>

#include <climits>
#include <memory>
#include <stdexcept>

namespace tipstaff::crypto {
namespace {

constexpr std::size_t gcm_tag_size = 16;

/// One encryption or decryption.
class Gcm {
 public:
  enum Direction : bool { decrypting, encrypting };

  Gcm(Direction direction, std::string_view key, std::string_view nonce, std::string_view context) {
    if (key.size() != aead_key_size || nonce.size() != aead_nonce_size) {
      throw std::invalid_argument("AES-256-GCM takes a key of 32 bytes and a nonce of 12");
    }
    require(cipher_ && EVP_CipherInit_ex2(cipher_.get(), EVP_aes_256_gcm(), octets(key),
                                          octets(nonce), direction, nullptr) == 1);
    feed(context, nullptr);
  }

  void feed(std::string_view input, char* output) {
    if (input.empty()) return;
    int written = 0;
    require(input.size() <= INT_MAX &&
            EVP_CipherUpdate(cipher_.get(), reinterpret_cast<unsigned char*>(output), &written,
                             octets(input), static_cast<int>(input.size())) == 1);
  }

  void take_tag(char* tag) {
    require(finish() &&
            EVP_CIPHER_CTX_ctrl(cipher_.get(), EVP_CTRL_AEAD_GET_TAG, gcm_tag_size, tag) == 1);
  }

  bool matches(std::string tag) {
    require(EVP_CIPHER_CTX_ctrl(cipher_.get(), EVP_CTRL_AEAD_SET_TAG, gcm_tag_size, tag.data()) ==
            1);
    return finish();
  }

 private:
  static const unsigned char* octets(std::string_view bytes) {
    return reinterpret_cast<const unsigned char*>(bytes.data());
  }

  static void require(bool sound) {
    if (!sound) throw std::runtime_error("OpenSSL could not run AES-256-GCM");
  }

  bool finish() {
    unsigned char none = 0;
    int written = 0;
    return EVP_CipherFinal_ex(cipher_.get(), &none, &written) == 1;
  }

  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> cipher_{EVP_CIPHER_CTX_new(),
                                                                          EVP_CIPHER_CTX_free};
};

}  // namespace

std::string encrypt(std::string_view key, std::string_view nonce, std::string_view context,
                    std::string_view plain) {
  Gcm gcm{Gcm::encrypting, key, nonce, context};

  std::string sealed{nonce};
  sealed.resize(aead_nonce_size + plain.size() + gcm_tag_size);
  gcm.feed(plain, sealed.data() + aead_nonce_size);
  gcm.take_tag(sealed.data() + aead_nonce_size + plain.size());
  return sealed;
}

std::optional<std::string> decrypt(std::string_view key, std::string_view context,
                                   std::string_view sealed) {
  if (sealed.size() < aead_nonce_size + gcm_tag_size) return std::nullopt;
  Gcm gcm{Gcm::decrypting, key, sealed.substr(0, aead_nonce_size), context};

  std::string plain(sealed.size() - aead_nonce_size - gcm_tag_size, '\0');
  gcm.feed(sealed.substr(aead_nonce_size, plain.size()), plain.data());
  if (!gcm.matches(std::string{sealed.substr(sealed.size() - gcm_tag_size)})) return std::nullopt;
  return plain;
}

}  // namespace tipstaff::crypto
