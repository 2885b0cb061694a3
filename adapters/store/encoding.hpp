// A record's bytes: one packed Cap'n Proto message. They are the data of its Merkle leaf.
#pragma once

#include <string>
#include <string_view>

#include "kernel/base/result.hpp"
#include "schemas/log.values.hpp"

namespace tipstaff::store {

/// Appends the record's bytes to `out`.
void encode(const Record& record, std::string& out);

/// Takes any bytes. Fails for what is not a record, or has a member from a newer schema.
Result<Record> decode(std::string_view bytes);

/// The fields that every version of a record has.
struct Envelope {
  std::uint64_t seq = 0;
  Instant time;
  std::uint32_t rules = 0;
};

Result<Envelope> decode_envelope(std::string_view bytes);

}  // namespace tipstaff::store
