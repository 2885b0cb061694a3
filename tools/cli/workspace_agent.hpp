#pragma once

#include <filesystem>

#include "schemas/scalars.hpp"

namespace tipstaff::cli {

/// The folder's name for people to recognise, and a hash of its path to tell namesakes apart.
AgentName agent_of_workspace(const std::filesystem::path& workspace);

}  // namespace tipstaff::cli
