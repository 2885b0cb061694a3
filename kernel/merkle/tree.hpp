// The Merkle tree of RFC 9162, section 2.1.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "schemas/scalars.hpp"

namespace tipstaff::merkle {

Digest leaf_hash(std::string_view data);
Digest node_hash(const Digest& left, const Digest& right);

/// A tree of some size, named by its root.
struct Head {
  std::uint64_t size = 0;
  Digest root;

  bool operator==(const Head&) const = default;
};

/// The complete subtree over the 2^level leaves that start at leaf `index` * 2^level.
struct Subtree {
  unsigned level = 0;
  std::uint64_t index = 0;
};

/// Gives the hash of any complete subtree.
using Subtrees = std::function<Digest(Subtree)>;

/// The right edge of a tree: all that is needed to append to it and to know its root.
class Frontier {
 public:
  using Completed = std::function<void(Subtree, const Digest&)>;

  Frontier() = default;

  /// Of the leaves from `begin` up to `end`, which must be those below one node of some tree.
  static Frontier over(const Subtrees& subtrees, std::uint64_t begin, std::uint64_t end);

  /// Empty when a tree of that size has another number of peaks.
  static std::optional<Frontier> restore(std::uint64_t size, std::vector<Digest> peaks);

  /// `completed`, if given, hears of each subtree above the leaf that is now complete.
  void push(const Digest& leaf, const Completed& completed = {});

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] Head head() const;

  /// The largest complete subtrees, from the left.
  [[nodiscard]] const std::vector<Digest>& peaks() const { return peaks_; }

  bool operator==(const Frontier&) const = default;

 private:
  std::uint64_t size_ = 0;
  std::vector<Digest> peaks_;
};

}  // namespace tipstaff::merkle
