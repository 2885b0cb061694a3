// The input is tried as a key, as a note, as an edit of a true note, and as a text that the log's
// own key has signed.
#include "kernel/merkle/checkpoint.hpp"

#include "kernel/base/base64.hpp"
#include "kernel/base/sha256.hpp"
#include "tests/fuzz/targets.hpp"

namespace tipstaff::fuzz {
namespace {

struct Notary {
  crypto::Signer signer{std::string(crypto::ed25519_key_size, 'k')};
  merkle::PublicKey key{"log", signer.public_key()};
  merkle::Head head{.size = 42, .root = sha256("root")};
  std::string note = merkle::sign_checkpoint(signer, key.name, head);

  [[nodiscard]] std::string sign(const std::string& text) const {
    const Digest id = sha256({key.name, "\n\1", key.bytes});
    const std::string signature = std::string{bytes_of(id).substr(0, 4)} + signer.sign(text);
    return text + "\n\xe2\x80\x94 log " + base64(signature) + "\n";
  }
};

void check_unforged(const Notary& notary, std::string_view note) {
  const auto head = merkle::open_checkpoint(notary.key, note);
  require(!head || (head->size == notary.head.size && head->root == notary.head.root),
          "only the tree that was signed for is accepted");
}

}  // namespace

void checkpoint(std::string_view input) {
  static const Notary notary;

  if (const auto key = merkle::parse_public_key(input)) {
    const std::string written = merkle::to_string(*key);
    require(input == written || input == written + "\n", "a key has one spelling");
  }

  check_unforged(notary, input);
  Choices edit{input};
  const std::size_t from = edit.byte() % (notary.note.size() + 1);
  const std::size_t count = edit.byte();
  check_unforged(notary, std::string{notary.note}.replace(from, count, edit.rest()));

  const std::string text = std::string{input} + "\n";
  const std::string note = notary.sign(text);
  if (const auto head = merkle::open_checkpoint(notary.key, note)) {
    require(text.starts_with("log\n" + std::to_string(head->size) + "\n" +
                             base64(bytes_of(head->root)) + "\n"),
            "a tree has one spelling");
  }
}

}  // namespace tipstaff::fuzz
