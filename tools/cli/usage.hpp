#pragma once

#include <CLI/App.hpp>

#include <functional>

namespace tipstaff::cli {

/// Gives a program `--version`, the hidden `--describe-commands`, and its answer to a bad command
/// line: a missing command gets the help, and an unknown one is named, with the nearest that
/// exists.
void explain_usage(CLI::App& app);

/// Runs the command that the arguments name, and gives the exit status. For a bad command line that
/// is what `usage_status` says, or else 1.
int run_command_line(CLI::App& app, int argc, char** argv,
                     const std::function<int()>& usage_status = {});

}  // namespace tipstaff::cli
