// The subcommands of `tipstaff policy` that have a file of their own.
#pragma once

#include "tools/cli/command.hpp"

namespace tipstaff::cli {

void add_policy_init(CLI::App& parent);
void add_policy_learn(CLI::App& parent);
void add_policy_apply(CLI::App& parent);
void add_policy_import(CLI::App& parent);

}  // namespace tipstaff::cli
