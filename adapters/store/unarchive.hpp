// Making one log of a log and its bundles. Every failure is a Fault.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>

#include "adapters/store/archive.hpp"

namespace tipstaff::store {

/// As `back_up`, but the copy's database also holds the records of `bundles`, which must be the
/// newest of the log's chain.
void unarchive(const Reader& log, std::span<const Shelved> bundles,
               const std::filesystem::path& destination,
               const std::function<void(std::uint64_t seq)>& copied);

/// Whether `unarchive` made the folder. The archive that it names is then its original's.
bool is_unarchived_copy(const Folder& folder);

/// When the bundle's last record was made.
Instant time_of_last(const Shelved& bundle);

}  // namespace tipstaff::store
