// Records as bytes, without a store. They are not packed, so a search finds any text in them.
#pragma once

#include <capnp/message.h>
#include <capnp/serialize.h>

#include <string>

#include "schemas/log.codec.hpp"

namespace tipstaff::test {

inline std::string encode_record(const Record& record) {
  capnp::MallocMessageBuilder message;
  wire::write(message.initRoot<wire::Record>(), record);
  const kj::Array<capnp::word> words = capnp::messageToFlatArray(message);
  return {words.asChars().begin(), words.asChars().end()};
}

inline Record decode_record(const std::string& bytes) {
  kj::ArrayInputStream input{kj::arrayPtr(bytes.data(), bytes.size()).asBytes()};
  capnp::InputStreamMessageReader message{input};
  return wire::read(message.getRoot<wire::Record>());
}

}  // namespace tipstaff::test
