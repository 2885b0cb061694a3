#pragma once

#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

#include "actors/ports/plugins.hpp"
#include "adapters/os/home.hpp"
#include "kernel/base/limits.hpp"

namespace tipstaff::plugin {

/// Every file below the folder, but for the entry `skipped` at its top. It refuses links and
/// special files, whose content a lock could not hold, and a folder over the limits.
Result<std::vector<File>> read_folder(const std::filesystem::path& folder, const Limits& limits,
                                      std::string_view skipped = {});

std::filesystem::path installed_folder(const os::Home& home, const std::string& name);

/// It deletes the copies that an earlier daemon left.
std::unique_ptr<actors::PluginStore> open_store(const os::Home& home, const Limits& limits);

}  // namespace tipstaff::plugin
