#include "adapters/store/encoding.hpp"

#include "adapters/store/packed.hpp"
#include "schemas/log.codec.hpp"

namespace tipstaff::store {

void encode(const Record& record, std::string& out) {
  pack<wire::Record>(out, [&](wire::Record::Builder root) { wire::write(root, record); });
}

Result<Record> decode(std::string_view bytes) {
  return unpack_value<wire::Record>(bytes, [](auto root) { return wire::read(root); });
}

Result<Envelope> decode_envelope(std::string_view bytes) {
  return unpack<wire::Record>(bytes, [](wire::Record::Reader root) {
    return Envelope{
        .seq = root.getSeq(), .time = Instant{Duration{root.getTime()}}, .rules = root.getRules()};
  });
}

}  // namespace tipstaff::store
