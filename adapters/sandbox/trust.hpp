// Makes a sandbox's clients trust the gate's certificate, beside the host's own roots.
#pragma once

#include <string>
#include <vector>

#include "adapters/sandbox/mount_plan.hpp"
#include "adapters/sandbox/spec.hpp"

namespace tipstaff::sandbox {

/// The bundle, and copies of it for the places where clients look when no variable tells them.
/// Each Java among the `program_folders` has such a place of its own.
std::vector<Substitute> trust_files(const std::string& authority,
                                    const std::vector<Path>& program_folders);

/// The same for an image, whose files are unknown: the bundle at the usual distributions' places.
std::map<Path, std::string> image_trust_files(const std::string& authority);

/// The variables that point clients with roots of their own at the bundle.
Environment trust_variables();

}  // namespace tipstaff::sandbox
