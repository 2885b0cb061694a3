#include <boost/json/parse.hpp>

#include <algorithm>
#include <bit>
#include <filesystem>

#include "adapters/os/files.hpp"
#include "kernel/base/base64.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/merkle/checkpoint.hpp"
#include "kernel/merkle/locator.hpp"
#include "kernel/merkle/proof.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::merkle {
namespace {

/// Some vectors hold hashes of the wrong size, which no Digest can. Each gets a stand-in of its
/// own.
Digest vector_hash(const boost::json::value& text) {
  const std::string bytes = from_base64(text.is_null() ? "" : text.as_string().c_str()).value();
  Digest digest = sha256({"stand-in", bytes});
  if (bytes.size() == digest.bytes.size()) std::ranges::copy(bytes, digest.bytes.begin());
  return digest;
}

std::vector<Digest> vector_proof(const boost::json::value& proof) {
  std::vector<Digest> hashes;
  if (proof.is_null()) return hashes;
  for (const auto& hash : proof.as_array()) {
    hashes.push_back(vector_hash(hash));
  }
  return hashes;
}

Head vector_head(const boost::json::value& vector, const char* size, const char* root) {
  return {vector.at(size).to_number<std::uint64_t>(), vector_hash(vector.at(root))};
}

template <class Accepts>
void run_vectors(const std::string& kind, const Accepts& accepts) {
  const std::filesystem::path folder = "../shared/vectors/merkle/" + kind;
  if (!std::filesystem::exists(folder)) {
    WARN("skipped: there are no vectors in " << folder);
    return;
  }

  std::size_t count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator{folder}) {
    if (entry.path().extension() != ".json") continue;
    INFO(entry.path());
    const auto vector = boost::json::parse(os::read_file(entry.path()).value());
    CHECK(accepts(vector) != vector.at("wantErr").as_bool());
    ++count;
  }
  CHECK(count > 50);
}

/// The definition of RFC 9162, section 2.1.1.
Digest root_by_definition(std::span<const Digest> leaves) {
  if (leaves.size() == 1) return leaves.front();
  const std::size_t split = std::bit_floor(leaves.size() - 1);
  return node_hash(root_by_definition(leaves.first(split)),
                   root_by_definition(leaves.subspan(split)));
}

std::vector<Digest> numbered_leaves(std::size_t count) {
  std::vector<Digest> leaves;
  while (leaves.size() < count) {
    leaves.push_back(leaf_hash(std::to_string(leaves.size())));
  }
  return leaves;
}

}  // namespace

TEST_CASE("Inclusion proofs are judged as the public vectors say") {
  run_vectors("inclusion", [](const boost::json::value& vector) {
    // An empty leaf hash and an empty root would get the same stand-in, and so would match.
    if (vector.at("leafHash") == "" && vector.at("root") == "") return false;
    return includes(vector_head(vector, "treeSize", "root"),
                    vector.at("leafIdx").to_number<std::uint64_t>(),
                    vector_hash(vector.at("leafHash")), vector_proof(vector.at("proof")));
  });
}

TEST_CASE("Consistency proofs are judged as the public vectors say") {
  run_vectors("consistency", [](const boost::json::value& vector) {
    return extends(vector_head(vector, "size2", "root2"), vector_head(vector, "size1", "root1"),
                   vector_proof(vector.at("proof")));
  });
}

TEST_CASE("Leaves and nodes are hashed as in the public vectors") {
  CHECK(base64(bytes_of(leaf_hash(""))) == "bjQLnP+zepicpUTmu3gKLHiQHT+zNzh2hRGjBhevoB0=");
  CHECK(base64(bytes_of(node_hash(leaf_hash(""), leaf_hash({"\0", 1})))) ==
        "+sVCA+fMaWzw38tCySodnbr3CtnmIfS9jZhmLwDjwSU=");
  CHECK(base64(bytes_of(Frontier{}.head().root)) == "47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=");
}

TEST_CASE("Every tree of up to 40 leaves has the defined root, and all of its proofs hold") {
  const std::vector<Digest> leaves = numbered_leaves(40);
  const Subtrees subtrees = [&](Subtree subtree) {
    return root_by_definition(
        std::span{leaves}.subspan(subtree.index << subtree.level, 1U << subtree.level));
  };

  Frontier frontier;
  std::vector<Head> heads;
  for (const Digest& leaf : leaves) {
    frontier.push(leaf,
                  [&](Subtree subtree, const Digest& hash) { REQUIRE(hash == subtrees(subtree)); });
    const Head head = heads.emplace_back(frontier.head());
    REQUIRE(head.root == root_by_definition(std::span{leaves}.first(head.size)));
    REQUIRE(Frontier::over(subtrees, 0, head.size) == frontier);
    REQUIRE(Frontier::restore(head.size, frontier.peaks()) == frontier);

    for (std::uint64_t index = 0; index < head.size; ++index) {
      const auto path = inclusion_proof(subtrees, index, head.size);
      REQUIRE(includes(head, index, leaves[index], path));
      REQUIRE_FALSE(includes(head, index, leaf_hash("another"), path));
      REQUIRE(extends(head, heads[index], consistency_proof(subtrees, index + 1, head.size)));
    }
  }
  CHECK_FALSE(Frontier::restore(7, frontier.peaks()));
}

TEST_CASE("A locator finds one changed leaf, and does not guess between two") {
  const auto sums = [](const std::vector<Digest>& leaves) {
    Locator locator;
    for (std::size_t at = 0; at < leaves.size(); ++at) {
      locator.add(at + 1, leaves[at]);
    }
    return locator;
  };
  std::vector<Digest> leaves = numbered_leaves(500);
  const Locator expected = sums(leaves);
  CHECK_FALSE(locate(expected, expected, 1, 500));

  leaves[316] = leaf_hash("changed");
  CHECK(locate(expected, sums(leaves), 1, 500) == 317);

  leaves[20] = leaf_hash("also changed");
  CHECK_FALSE(locate(expected, sums(leaves), 1, 500));
}

TEST_CASE("The example in the signed-note specification opens") {
  const std::string text = "example.com/foo+530d903a+AekyeRrm56hApGFkyQR4ZCbV54Id2LKaANYcrnKv3U2k";
  const auto key = parse_public_key(text);
  REQUIRE(key);
  CHECK(to_string(*key) == text);

  const std::string note =
      "This is an example message.\n\n\xe2\x80\x94 example.com/foo "
      "Uw2QOkn8srV1yJGh2VYRlL1Tnagv1YEq6T"
      "fXppzi2ONncAlTgK7Ztg1ERYNZXsYjOBH3mFXmRKuwHjG1Yu72IneyaQM=\n";
  CHECK(open_note(*key, note).value() == "This is an example message.\n");
  CHECK_FALSE(parse_public_key("example.com/bar" + text.substr(text.find('+'))));
}

TEST_CASE("A checkpoint opens only as it was signed, and only with its own key") {
  const crypto::Signer signer{std::string(32, 'a')};
  const PublicKey key{"log.test", signer.public_key()};
  const Head head{12, sha256("root")};
  const std::string note = sign_checkpoint(signer, key.name, head);

  CHECK(note.starts_with("log.test\n12\n" + base64(bytes_of(head.root)) +
                         "\n\n\xe2\x80\x94 log.test "));
  CHECK(open_checkpoint(key, note) == head);
  CHECK(open_checkpoint(key, note + "\xe2\x80\x94 witness.test AAAAAAAA\n") == head);
  CHECK_FALSE(open_checkpoint({key.name, crypto::Signer{std::string(32, 'b')}.public_key()}, note));

  for (std::size_t at = 0; at < note.size(); ++at) {
    std::string altered = note;
    altered[at] ^= 1;
    REQUIRE_FALSE(open_checkpoint(key, altered));
    REQUIRE_FALSE(open_checkpoint(key, note.substr(0, at)));
  }
}

}  // namespace tipstaff::merkle
