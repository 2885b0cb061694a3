#pragma once

#include <CLI/App.hpp>
#include <string>

namespace tipstaff::cli {

/// What to print for a bad command line. A missing command gets the help, and an unknown one is
/// named, with the nearest that exists.
std::string usage_error(const CLI::App* app, const CLI::Error& error);

}  // namespace tipstaff::cli
