#include "kernel/merkle/proof.hpp"

#include <bit>
#include <stdexcept>

namespace tipstaff::merkle {
namespace {

/// A walk from the root towards one leaf, which notes the hash of each branch that it passes by.
struct Descent {
  const Subtrees& subtrees;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::vector<Digest> passed;

  void note(std::uint64_t from, std::uint64_t to) {
    passed.push_back(Frontier::over(subtrees, from, to).head().root);
  }

  void towards(std::uint64_t leaf) {
    const std::uint64_t split = begin + std::bit_floor(end - begin - 1);
    if (leaf < split) {
      note(split, end);
      end = split;
    } else {
      note(begin, split);
      begin = split;
    }
  }

  [[nodiscard]] std::vector<Digest> proof() const { return {passed.rbegin(), passed.rend()}; }
};

/// A walk from a node to the root: its place in its level, and that of the level's last node.
struct Ascent {
  std::uint64_t node = 0;
  std::uint64_t last = 0;

  [[nodiscard]] bool at_root() const { return last == 0; }

  void rise() {
    node >>= 1U;
    last >>= 1U;
  }

  /// Moves past the next sibling, and tells whether that was on the left.
  bool pass_sibling() {
    const bool on_left = (node & 1U) != 0 || node == last;
    while (on_left && node != 0 && (node & 1U) == 0) {
      rise();
    }
    rise();
    return on_left;
  }
};

}  // namespace

std::vector<Digest> inclusion_proof(const Subtrees& subtrees, std::uint64_t index,
                                    std::uint64_t size) {
  if (index >= size) throw std::out_of_range("the leaf is outside the tree");

  Descent descent{.subtrees = subtrees, .end = size};
  while (descent.end - descent.begin > 1) {
    descent.towards(index);
  }
  return descent.proof();
}

std::vector<Digest> consistency_proof(const Subtrees& subtrees, std::uint64_t older,
                                      std::uint64_t size) {
  if (older == 0 || older > size) throw std::out_of_range("the older tree is not in the newer");

  Descent descent{.subtrees = subtrees, .end = size};
  while (descent.end != older) {
    descent.towards(older - 1);
  }
  // A subtree that starts at the first leaf is the older tree, whose root the verifier has.
  if (descent.begin != 0) descent.note(descent.begin, descent.end);
  return descent.proof();
}

bool includes(const Head& tree, std::uint64_t index, const Digest& leaf,
              std::span<const Digest> proof) {
  if (index >= tree.size) return false;

  Ascent ascent{.node = index, .last = tree.size - 1};
  Digest hash = leaf;
  for (const Digest& sibling : proof) {
    if (ascent.at_root()) return false;
    hash = ascent.pass_sibling() ? node_hash(sibling, hash) : node_hash(hash, sibling);
  }
  return ascent.at_root() && hash == tree.root;
}

bool extends(const Head& newer, const Head& older, std::span<const Digest> proof) {
  if (older.size == 0 || older.size > newer.size) return false;
  if (older.size == newer.size) return proof.empty() && older.root == newer.root;
  if (proof.empty()) return false;

  Digest old_hash = older.root;
  if (!std::has_single_bit(older.size)) {
    old_hash = proof.front();
    proof = proof.subspan(1);
  }
  Digest new_hash = old_hash;

  Ascent ascent{.node = older.size - 1, .last = newer.size - 1};
  while ((ascent.node & 1U) != 0) {
    ascent.rise();
  }
  for (const Digest& sibling : proof) {
    if (ascent.at_root()) return false;
    if (ascent.pass_sibling()) {
      old_hash = node_hash(sibling, old_hash);
      new_hash = node_hash(sibling, new_hash);
    } else {
      new_hash = node_hash(new_hash, sibling);
    }
  }
  return ascent.at_root() && old_hash == older.root && new_hash == newer.root;
}

}  // namespace tipstaff::merkle
