// Inclusion and consistency proofs (RFC 9162, sections 2.1.3 and 2.1.4). Leaves count from zero.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernel/merkle/tree.hpp"

namespace tipstaff::merkle {

/// `index` must be below `size`.
std::vector<Digest> inclusion_proof(const Subtrees& subtrees, std::uint64_t index,
                                    std::uint64_t size);

/// `older` must be above zero, and at most `size`.
std::vector<Digest> consistency_proof(const Subtrees& subtrees, std::uint64_t older,
                                      std::uint64_t size);

/// Whether the tree has this leaf hash at `index`.
bool includes(const Head& tree, std::uint64_t index, const Digest& leaf,
              std::span<const Digest> proof);

/// Whether `newer` is `older` with leaves appended. Nothing can be proved about an empty tree.
bool extends(const Head& newer, const Head& older, std::span<const Digest> proof);

}  // namespace tipstaff::merkle
