// The input is a record's bytes, as a damaged log or somebody else's bundle might hold them.
#include "adapters/store/encoding.hpp"
#include "tests/fuzz/targets.hpp"

namespace tipstaff::fuzz {

void record(std::string_view input) {
  const Result<Record> read = store::decode(input);
  if (!read) return require(!read.error().empty(), "a refusal names its cause");

  constexpr std::size_t harmless_count = 16'384;
  require(
      read->result.events.size() + read->result.messages.size() <= input.size() + harmless_count,
      "a few bytes do not become a huge record");

  const Result<store::Envelope> envelope = store::decode_envelope(input);
  require(envelope && envelope->seq == read->seq && envelope->time == read->time &&
              envelope->rules == read->rules,
          "the envelope agrees with the record");

  std::string written;
  store::encode(*read, written);
  const Result<Record> again = store::decode(written);
  require(again && *again == *read, "what is written is read back the same");

  std::string rewritten;
  store::encode(*again, rewritten);
  require(rewritten == written, "equal records have equal bytes");
}

}  // namespace tipstaff::fuzz
