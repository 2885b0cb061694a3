// How a subcommand joins the `tipstaff` program.
#pragma once

#include <CLI/App.hpp>

#include <functional>

#include "kernel/base/result.hpp"

namespace tipstaff::cli {

/// Makes `command` run `body`, whose value is the exit status. A failure is printed as
/// "tipstaff: cause" and exits with `failure_status`.
void on_run(CLI::App& command, std::function<Result<int>()> body, int failure_status = 1);

}  // namespace tipstaff::cli
