// An API value as the bytes of one Cap'n Proto message.
#pragma once

#include <capnp/message.h>
#include <capnp/serialize.h>

#include <algorithm>
#include <string>
#include <string_view>

#include "schemas/api.codec.hpp"

namespace tipstaff::wire {

template <class Wire, class Value>
std::string encode(const Value& value) {
  capnp::MallocMessageBuilder message;
  wire::write(message.initRoot<Wire>(), value);
  const auto words = capnp::messageToFlatArray(message);
  return {words.asChars().begin(), words.asChars().size()};
}

/// Throws kj::Exception for bytes that are not such a message.
template <class Wire>
auto decode(std::string_view bytes) {
  auto words = kj::heapArray<capnp::word>(bytes.size() / sizeof(capnp::word));
  std::copy_n(bytes.begin(), words.asBytes().size(), words.asChars().begin());
  capnp::FlatArrayMessageReader message{words};
  return wire::read(message.getRoot<Wire>());
}

}  // namespace tipstaff::wire
