#pragma once

#include <CLI/App.hpp>

namespace tipstaff::cli {

/// Gives a program `--version`, the hidden `--describe-commands`, and its answer to a bad command
/// line: a missing command gets the help, and an unknown one is named, with the nearest that
/// exists.
void explain_usage(CLI::App& app);

}  // namespace tipstaff::cli
