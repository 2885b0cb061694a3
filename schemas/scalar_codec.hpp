// How leaf values cross to and from Cap'n Proto. Reading throws kj::Exception on a value that this
// version cannot represent: the log is permanent, so nothing is guessed.
#pragma once

#include <capnp/blob.h>
#include <kj/debug.h>

#include <algorithm>
#include <type_traits>

#include "schemas/scalars.hpp"

namespace tipstaff::wire {

[[noreturn]] inline void refuse_unknown(const char* type) {
  KJ_FAIL_REQUIRE("a value from a newer schema", type);
}

template <class Enum, class Wire>
Enum read_enum(Wire value, unsigned count) {
  if (static_cast<unsigned>(value) >= count) refuse_unknown("enum");
  return static_cast<Enum>(value);
}

template <class Value, class Wire>
Value read_scalar(Wire value) {
  if constexpr (std::is_same_v<Value, Instant>) {
    return Instant{Duration{value}};
  } else if constexpr (std::is_arithmetic_v<Wire>) {
    return Value{value};
  } else if constexpr (std::is_same_v<Value, Digest>) {
    Digest digest;
    KJ_REQUIRE(value.size() == 0 || value.size() == digest.bytes.size(), "a digest has 32 bytes");
    std::copy(value.begin(), value.end(), digest.bytes.begin());
    return digest;
  } else {
    const auto characters = value.asBytes().asChars();
    return Value{std::string(characters.begin(), characters.end())};
  }
}

template <class Number>
Number as_number(Number value) {
  return value;
}

inline std::int64_t as_number(Duration value) {
  return value.count();
}

inline std::int64_t as_number(Instant value) {
  return value.time_since_epoch().count();
}

inline capnp::Text::Reader as_text(const std::string& value) {
  return {value.c_str(), value.size()};
}

template <class Kind>
capnp::Text::Reader as_text(const Name<Kind>& value) {
  return as_text(value.text);
}

inline capnp::Data::Reader as_data(const std::string& value) {
  return kj::arrayPtr(value.data(), value.size()).asBytes();
}

inline capnp::Data::Reader as_data(const Digest& value) {
  return {value.bytes.data(), value.bytes.size()};
}

}  // namespace tipstaff::wire
