#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

#include "adapters/store/reader.hpp"

namespace tipstaff::store {

/// Copies the log as the reader sees it, with its archive, into a folder that is new or empty, and
/// syncs the copy. A copy that was interrupted has no format file, and so is no log. `copied` hears
/// how far the records have got. Every failure is a Fault.
void back_up(const Reader& log, const std::filesystem::path& destination,
             const std::function<void(std::uint64_t seq)>& copied);

/// The same without the archive. `add` can put more into the copy before it is complete.
void copy_log(const Reader& log, const std::filesystem::path& destination,
              const std::function<void(std::uint64_t seq)>& copied,
              const std::function<void(const Folder&, Database&)>& add);

}  // namespace tipstaff::store
