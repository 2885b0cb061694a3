#include "adapters/store/packed.hpp"

#include <kj/debug.h>

namespace tipstaff::store {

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

}  // namespace tipstaff::store
