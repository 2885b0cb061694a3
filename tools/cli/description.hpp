#pragma once

#include <CLI/App.hpp>
#include <string>

namespace tipstaff::cli {

/// The commands and options that --help shows, as the JSON that tools/packaging/commands.py reads.
std::string describe_commands(const CLI::App& app);

}  // namespace tipstaff::cli
