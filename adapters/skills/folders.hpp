// Skills as they are on disk. No link inside a skill is followed.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kernel/base/result.hpp"
#include "kernel/skill/folder.hpp"

namespace tipstaff::skills {

using Path = std::filesystem::path;

/// The folders at or below this one that have a SKILL.md, and are in no other such folder.
Result<std::vector<Path>> find_skill_folders(const Path& top);

/// Everything in the folder but the .git at its top.
Result<std::vector<skill::File>> read_folder(const Path& folder, const Limits& limits);

/// Those of its files. It fails past the limits on a skill's size.
Result<std::vector<skill::File>> read_files(const Path& folder,
                                            const std::vector<std::string>& paths,
                                            const Limits& limits);

}  // namespace tipstaff::skills
