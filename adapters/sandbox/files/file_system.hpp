#pragma once

#include <memory>

#include "actors/ports/files.hpp"
#include "adapters/os/home.hpp"

namespace tipstaff::sandbox {

/// Tools and sweeps run on threads of its own. Destroy it before the loop, and after its watches.
std::unique_ptr<actors::FileSystem> open_file_system(actors::Loop& loop, const os::Home& home);

}  // namespace tipstaff::sandbox
