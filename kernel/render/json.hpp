// JSON for any value that has a schema, so that a new field appears without further work.
#pragma once

#include <capnp/dynamic.h>
#include <capnp/message.h>

#include <string>
#include <string_view>

namespace tipstaff::render {

/// A JSON string in ASCII. A byte that is not part of valid UTF-8 becomes U+FFFD.
std::string json_string(std::string_view text);

/// Fields keep their schema names, and a union is an object with one member. Instants are RFC 3339,
/// durations are milliseconds, bytes are hexadecimal, and what is absent is null.
std::string json(capnp::DynamicStruct::Reader value);

/// The same for a plain value, whose Cap'n Proto type is `Wire`. Include that type's codec.
template <class Wire, class Value>
std::string json_as(const Value& value, void (*write)(typename Wire::Builder, const Value&)) {
  capnp::MallocMessageBuilder message;
  auto root = message.initRoot<Wire>();
  write(root, value);
  return json(root.asReader());
}

}  // namespace tipstaff::render
