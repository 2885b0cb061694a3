// Which host folders the file tools may be given: those that a sandbox could be given.
#pragma once

#include <string>
#include <vector>

#include "actors/ports/files.hpp"

namespace tipstaff::sandbox {

/// Tipstaff's folder, and the default one, where another daemon may keep a Person key.
std::vector<std::string> own_folders(const std::string& own);

/// As FileSystem::admit.
Answer<actors::FileRoot> admit_root(const policy::Policy& policy, actors::FileRoot root,
                                    const std::string& workspace, const std::string& own);

}  // namespace tipstaff::sandbox
