// The input is a full state's bytes. Anyone can sign a bundle with a key of their own.
#include "adapters/store/full_state.hpp"

#include "tests/fuzz/targets.hpp"

namespace tipstaff::fuzz {
namespace {

std::string state_bytes(const store::Position& position) {
  return store::packed_form(store::snapshot_of(position.history, store::tree_of(position.tally)));
}

}  // namespace

void full_state(std::string_view input) {
  const Result<snapshot::Snapshot> read = store::decode_state(input);
  if (!read) return require(!read.error().empty(), "a refusal names its cause");

  constexpr std::size_t harmless_count = 16'384;
  require(read->actors.size() + read->undelivered.size() <= input.size() + harmless_count,
          "a few bytes do not become a huge state");

  const auto position = store::position_of(*read);
  if (!position) return;

  const std::string written = state_bytes(*position);
  const Result<snapshot::Snapshot> again = store::decode_state(written);
  const auto restored = again ? store::position_of(*again) : std::nullopt;
  require(restored && restored->tally == position->tally && state_bytes(*restored) == written,
          "a state that was restored is written and restored the same");
}

}  // namespace tipstaff::fuzz
