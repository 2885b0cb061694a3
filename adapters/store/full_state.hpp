// Full states, and the records that bind them to the tree. Every failure is a Fault.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "adapters/store/snapshot.hpp"

namespace tipstaff::store {

registry::Attest attest(const SealingKey& key, const registry::Cut& cut);
registry::Discard discard(const SealingKey& key, const registry::Cut& cut);

bool is_signed(const merkle::PublicKey& key, const registry::Attest& input);
bool is_signed(const merkle::PublicKey& key, const registry::Discard& input);

/// Empty unless this is a full-state record that the key has signed.
std::optional<registry::Cut> cut_in(const merkle::PublicKey& key, const Record& record);

/// "the full state after record 7".
std::string name_state(std::uint64_t seq);

/// Under whatever rules it was made.
Result<snapshot::Snapshot> decode_state(std::string_view bytes);

/// The tree after the cut, from the bytes that it binds. Any others are damage.
Tally tally_after(const registry::Cut& cut, std::string_view state);

/// The same, with the actors.
Position position_after(const registry::Cut& cut, std::string_view state);

/// The cut after which the log begins, if any. One without its full-state record is damage.
std::optional<registry::Cut> newest_cut(const Reader& log);

/// The bytes of the state after that record. Their absence is damage.
std::string stored_state(const Reader& log, std::uint64_t seq);

/// Before the first record that the log still holds.
Position opening_position(const Reader& log);

}  // namespace tipstaff::store
