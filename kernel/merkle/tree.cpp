#include "kernel/merkle/tree.hpp"

#include <bit>
#include <utility>

#include "kernel/base/sha256.hpp"

namespace tipstaff::merkle {

Digest leaf_hash(std::string_view data) {
  return sha256({std::string_view{"\0", 1}, data});
}

Digest node_hash(const Digest& left, const Digest& right) {
  return sha256({"\1", bytes_of(left), bytes_of(right)});
}

Frontier Frontier::over(const Subtrees& subtrees, std::uint64_t begin, std::uint64_t end) {
  Frontier frontier;
  frontier.size_ = end - begin;
  while (begin < end) {
    const std::uint64_t width = std::bit_floor(end - begin);
    const auto level = static_cast<unsigned>(std::countr_zero(width));
    frontier.peaks_.push_back(subtrees({.level = level, .index = begin >> level}));
    begin += width;
  }
  return frontier;
}

std::optional<Frontier> Frontier::restore(std::uint64_t size, std::vector<Digest> peaks) {
  if (std::cmp_not_equal(peaks.size(), std::popcount(size))) return std::nullopt;

  Frontier frontier;
  frontier.size_ = size;
  frontier.peaks_ = std::move(peaks);
  return frontier;
}

void Frontier::push(const Digest& leaf, const Completed& completed) {
  Digest hash = leaf;
  unsigned level = 0;
  for (std::uint64_t index = size_; (index & 1U) != 0; index >>= 1U) {
    hash = node_hash(peaks_.back(), hash);
    peaks_.pop_back();
    ++level;
    if (completed) completed({.level = level, .index = index >> 1U}, hash);
  }
  peaks_.push_back(hash);
  ++size_;
}

Head Frontier::head() const {
  if (peaks_.empty()) return {.size = 0, .root = sha256("")};

  Digest root = peaks_.back();
  for (std::size_t at = peaks_.size() - 1; at > 0; --at) {
    root = node_hash(peaks_[at - 1], root);
  }
  return {.size = size_, .root = root};
}

}  // namespace tipstaff::merkle
