// The subcommands, a file to each function.
#pragma once

#include <span>

#include "tools/cli/command.hpp"

namespace tipstaff::cli {

/// How `run` exits when Tipstaff itself refuses or fails, as opposed to the command.
constexpr int run_refused = 125;

/// How it exits when it has parked a question.
constexpr int run_parked = 75;

/// How `hook` exits when the tool must not run.
constexpr int hook_blocks = 2;

/// `typed` is the whole command line.
void add_run(CLI::App& app, std::span<char*> typed);
void add_exec(CLI::App& app, std::span<char*> typed);
void add_mcp_command(CLI::App& app, std::span<char*> typed);

void add_turn_commands(CLI::App& app);
void add_doctor(CLI::App& app);
void add_hook_command(CLI::App& app);
void add_policy_commands(CLI::App& app);
void add_plugin_commands(CLI::App& app);
void add_side_programs(CLI::App& app);
void add_consent_commands(CLI::App& app);
void add_roster_commands(CLI::App& app);
void add_private_commands(CLI::App& app);
void add_secret_commands(CLI::App& app);
void add_credential_commands(CLI::App& app);
void add_browser_command(CLI::App& app);
void add_console_command(CLI::App& app);
void add_monitor_commands(CLI::App& app);
void add_demo_command(CLI::App& app);

}  // namespace tipstaff::cli
