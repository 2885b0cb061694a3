#include "adapters/store/encoding.hpp"

#include <capnp/dynamic.h>
#include <kj/debug.h>

#include "adapters/store/packed.hpp"
#include "schemas/log.codec.hpp"

namespace tipstaff::store {
namespace {

/// Most records are smaller, and none of that size can take much memory.
constexpr std::uint64_t harmless_words = 2048;

/// Takes the members of all lists in `value` from `room`, and throws when they do not fit.
void spend_members(const capnp::DynamicValue::Reader& value, std::uint64_t& room) {
  if (value.getType() == capnp::DynamicValue::LIST) {
    const auto list = value.as<capnp::DynamicList>();
    KJ_REQUIRE(list.size() <= room, "its lists have more members than its bytes can hold");
    room -= list.size();
    for (const capnp::DynamicValue::Reader& member : list) {
      spend_members(member, room);
    }
  } else if (value.getType() == capnp::DynamicValue::STRUCT) {
    const auto fields = value.as<capnp::DynamicStruct>();
    for (const capnp::StructSchema::Field field : fields.getSchema().getFields()) {
      if (fields.has(field)) spend_members(fields.get(field), room);
    }
  }
}

}  // namespace

void encode(const Record& record, std::string& out) {
  pack<wire::Record>(out, [&](wire::Record::Builder root) { wire::write(root, record); });
}

Result<Record> decode(std::string_view bytes) {
  const auto read = [](wire::Record::Reader root) { return wire::read(root); };
  if (bytes.size() < 2 * harmless_words) {
    if (Result<Record> record = unpack<wire::Record>(bytes, read, harmless_words)) return record;
  }

  // Zeros pack to almost nothing, so a few bytes can claim millions of blank events. A real member
  // takes two bytes or more.
  const auto check_lists = [&](wire::Record::Reader root) {
    std::uint64_t room = bytes.size() / 2 + harmless_words;
    spend_members(capnp::toDynamic(root), room);
    return room;
  };
  if (const auto checked = unpack<wire::Record>(bytes, check_lists); !checked) {
    return failure(checked.error());
  }
  return unpack<wire::Record>(bytes, read);
}

Result<Envelope> decode_envelope(std::string_view bytes) {
  return unpack<wire::Record>(bytes, [](wire::Record::Reader root) {
    return Envelope{
        .seq = root.getSeq(), .time = Instant{Duration{root.getTime()}}, .rules = root.getRules()};
  });
}

}  // namespace tipstaff::store
