#include "kernel/base/base64.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/crypto/aead.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::crypto {

TEST_CASE("Encryption gives the result of test case 14 in the GCM specification") {
  const std::string sealed =
      encrypt(std::string(32, 0), std::string(12, 0), "", std::string(16, 0));
  CHECK(hex(sealed.substr(12)) ==
        "cea7403d4d606b6e074ec5d3baf39d18d0d1c8a799996bf0265b98b5d48ab919");
}

TEST_CASE("Decryption needs the same key, the same context and every byte") {
  const std::string key(aead_key_size, 'k');
  const std::string nonce(aead_nonce_size, 'n');
  const std::string plain = GENERATE(as<std::string>{}, "", "a secret");
  const std::string sealed = encrypt(key, nonce, "here", plain);

  CHECK(decrypt(key, "here", sealed) == plain);
  CHECK_FALSE(decrypt(key, "there", sealed));
  CHECK_FALSE(decrypt(std::string(aead_key_size, 'x'), "here", sealed));
  CHECK_THROWS(encrypt("short", nonce, "here", plain));

  for (std::size_t at = 0; at < sealed.size(); ++at) {
    std::string altered = sealed;
    altered[at] ^= 1;
    REQUIRE_FALSE(decrypt(key, "here", altered));
    REQUIRE_FALSE(decrypt(key, "here", sealed.substr(0, at)));
  }
}

TEST_CASE("Base64 has one spelling for each value") {
  CHECK(base64("foob") == "Zm9vYg==");
  for (const char* bytes : {"", "f", "fo", "foo", "\xff\xfe"}) {
    CHECK(from_base64(base64(bytes)) == bytes);
  }
  for (const char* text : {"Zg", "Zh==", "Zg= ", "====", "Z===", "Zm9-", "    ", "Zg==Zg=="}) {
    CHECK_FALSE(from_base64(text));
  }
}

}  // namespace tipstaff::crypto
