#include "kernel/merkle/checkpoint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "kernel/base/base64.hpp"
#include "kernel/base/sha256.hpp"

namespace tipstaff::merkle {
namespace {

constexpr std::string_view ed25519_algorithm = "\1";
constexpr std::string_view signature_mark = "\xe2\x80\x94 ";  // An em dash and a space.

std::string key_id(const PublicKey& key) {
  const Digest digest = sha256({key.name, "\n", ed25519_algorithm, key.bytes});
  return std::string{bytes_of(digest).substr(0, 4)};
}

/// Removes the text up to the separator, and the separator.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), part.size() + 1));
  return part;
}

bool is_key_name(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](char c) { return c > ' ' && c <= '~'; });
}

std::optional<Head> parse_tree_head(std::string_view size, std::string_view root) {
  Head head;
  std::from_chars(size.data(), size.data() + size.size(), head.size);
  const auto bytes = from_base64(root);
  if (std::to_string(head.size) != size || !bytes || bytes->size() != head.root.bytes.size()) {
    return std::nullopt;
  }
  std::ranges::copy(*bytes, head.root.bytes.begin());
  return head;
}

}  // namespace

std::string to_string(const PublicKey& key) {
  return fmt::format("{}+{}+{}", key.name, hex(key_id(key)),
                     base64(std::string{ed25519_algorithm} + key.bytes));
}

Result<PublicKey> parse_public_key(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  const std::string_view name = take_until(text, '+');
  const std::string_view id = take_until(text, '+');
  const auto bytes = from_base64(text);

  if (!is_key_name(name) || !bytes || !bytes->starts_with(ed25519_algorithm) ||
      bytes->size() != ed25519_algorithm.size() + crypto::ed25519_key_size) {
    return failure("it is not an Ed25519 key of the form NAME+ID+KEY");
  }
  PublicKey key{.name = std::string{name}, .bytes = bytes->substr(ed25519_algorithm.size())};
  if (hex(key_id(key)) != id) return failure("the key's id does not match its name and bytes");
  return key;
}

Result<std::string_view> open_note(const PublicKey& key, std::string_view note) {
  const std::size_t gap = note.rfind("\n\n");
  if (gap == std::string_view::npos || !note.ends_with('\n'))
    return failure("is not a signed note");
  const std::string_view text = note.substr(0, gap + 1);
  const std::string id = key_id(key);

  for (std::string_view lines = note.substr(gap + 2); !lines.empty();) {
    std::string_view line = take_until(lines, '\n');
    if (!line.starts_with(signature_mark)) return failure("has a malformed signature line");
    line.remove_prefix(signature_mark.size());

    const std::string_view name = take_until(line, ' ');
    const auto signature = from_base64(line);
    if (!signature) return failure("has a malformed signature line");
    if (name != key.name || !signature->starts_with(id)) continue;

    if (crypto::signed_by(key.bytes, text, signature->substr(id.size()))) return text;
    return failure("has a signature that does not match it");
  }
  return failure("is not signed by the key of " + key.name);
}

std::string sign_checkpoint(const crypto::Signer& signer, const std::string& name,
                            const Head& head) {
  const std::string text =
      fmt::format("{}\n{}\n{}\n", name, head.size, base64(bytes_of(head.root)));
  const std::string id = key_id({.name = name, .bytes = signer.public_key()});
  return fmt::format("{}\n{}{} {}\n", text, signature_mark, name, base64(id + signer.sign(text)));
}

Result<Head> open_checkpoint(const PublicKey& key, std::string_view note) {
  auto text = open_note(key, note);
  if (!text) return failure(text.error());
  if (take_until(*text, '\n') != key.name) return failure("belongs to another log");

  const std::string_view size = take_until(*text, '\n');
  const auto head = parse_tree_head(size, take_until(*text, '\n'));
  if (!head) return failure("has a malformed size or root");
  return *head;
}

}  // namespace tipstaff::merkle
