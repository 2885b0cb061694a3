// The parts of the toolchains on $PATH that a sandbox needs, and nothing that lies beside them.
#pragma once

#include <vector>

#include "adapters/sandbox/spec.hpp"

namespace tipstaff::sandbox {

/// Programs and their libraries, never a toolchain's whole folder, where its credentials are.
/// Nothing is taken from or through the `untrusted` folders, which a sandbox can write to.
std::vector<Place> find_toolchains(const Environment& host, const std::vector<Place>& untrusted);

/// The folders of $PATH and $JAVA_HOME that are named like folders of programs.
std::vector<Path> program_folders(const Environment& host);

}  // namespace tipstaff::sandbox
