// Plain values to and from packed Cap'n Proto messages.
#pragma once

#include <capnp/dynamic.h>
#include <capnp/message.h>
#include <capnp/serialize-packed.h>
#include <capnp/serialize.h>
#include <kj/io.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include "kernel/base/result.hpp"

namespace tipstaff::store {

/// Room on the stack for a whole message of the usual size, so that none needs the heap.
using Scratch = std::array<capnp::word, 256>;

/// Half a gibibyte. What could not be read back is never written.
constexpr std::uint64_t most_words = std::uint64_t{1} << 26U;

/// Appends to `out` the message whose root `fill` has written.
template <class Wire, class Fill>
void pack(std::string& out, const Fill& fill, std::uint64_t word_limit = most_words) {
  Scratch scratch{};
  capnp::MallocMessageBuilder message{kj::arrayPtr(scratch.data(), scratch.size())};
  fill(message.initRoot<Wire>());

  const std::size_t words = capnp::computeSerializedSizeInWords(message);
  if (words > word_limit) throw std::length_error("a record or a state is over 512 MiB");

  // Packing turns a word into ten bytes at worst.
  const std::size_t start = out.size();
  out.resize(start + (words + 1) * 10);
  kj::ArrayOutputStream stream{kj::arrayPtr(out.data() + start, out.size() - start).asBytes()};
  capnp::writePackedMessage(stream, message);
  out.resize(start + stream.getArray().size());
}

/// What `take` makes of the message's root, which fails once it has read `word_limit` words.
template <class Wire, class Take>
auto unpack(std::string_view bytes, const Take& take, std::uint64_t word_limit = 2 * most_words)
    -> Result<std::invoke_result_t<Take, typename Wire::Reader>> {
  // Two packed bytes stand for at most 256 words, so a message that claims more is lying.
  capnp::ReaderOptions options;
  options.traversalLimitInWords = std::min<std::uint64_t>(bytes.size() * 128, word_limit);

  try {
    Scratch scratch;
    kj::ArrayInputStream stream{kj::arrayPtr(bytes.data(), bytes.size()).asBytes()};
    capnp::PackedMessageReader message{stream, options,
                                       kj::arrayPtr(scratch.data(), scratch.size())};
    return take(message.getRoot<Wire>());
  } catch (const kj::Exception& malformed) {
    return failure(malformed.getDescription().cStr());
  }
}

/// Takes the members of all lists in `value` from `room`, and throws when they do not fit.
void spend_members(const capnp::DynamicValue::Reader& value, std::uint64_t& room);

/// The same as `unpack`, for a `take` that copies the message's lists. Zeros pack to almost
/// nothing, so a few bytes can claim millions of blank members. A real member takes two bytes or
/// more.
template <class Wire, class Take>
auto unpack_value(std::string_view bytes, const Take& take)
    -> Result<std::invoke_result_t<Take, typename Wire::Reader>> {
  // Counting members is slow, and needless where the words themselves are as few as they usually
  // are.
  constexpr std::uint64_t harmless_words = 2048;
  const std::uint64_t usual_words = std::min(bytes.size() + harmless_words, 2 * most_words);
  if (auto value = unpack<Wire>(bytes, take, usual_words)) return value;

  const auto check_lists = [&](typename Wire::Reader root) {
    std::uint64_t room = bytes.size() / 2 + harmless_words;
    spend_members(capnp::toDynamic(root), room);
    return room;
  };
  if (const auto checked = unpack<Wire>(bytes, check_lists); !checked) {
    return failure(checked.error());
  }
  return unpack<Wire>(bytes, take);
}

}  // namespace tipstaff::store
