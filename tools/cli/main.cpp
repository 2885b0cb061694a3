#include <CLI/CLI.hpp>

#include "tools/cli/commands.hpp"
#include "tools/cli/usage.hpp"

int main(int argc, char** argv) {
  CLI::App app{"Tipstaff contains an AI agent from the outside.", "tipstaff"};
  app.require_subcommand(1);
  tipstaff::cli::explain_usage(app);

  tipstaff::cli::add_run(app, {argv, static_cast<std::size_t>(argc)});
  tipstaff::cli::add_exec(app, {argv, static_cast<std::size_t>(argc)});
  tipstaff::cli::add_turn_commands(app);
  tipstaff::cli::add_mcp_command(app, {argv, static_cast<std::size_t>(argc)});
  tipstaff::cli::add_hook_command(app);
  tipstaff::cli::add_side_programs(app);
  tipstaff::cli::add_consent_commands(app);
  tipstaff::cli::add_browser_command(app);
  tipstaff::cli::add_console_command(app);
  tipstaff::cli::add_policy_commands(app);
  tipstaff::cli::add_doctor(app);
  tipstaff::cli::add_roster_commands(app);
  tipstaff::cli::add_secret_commands(app);
  tipstaff::cli::add_plugin_commands(app);
  tipstaff::cli::add_credential_commands(app);
  tipstaff::cli::add_private_commands(app);
  tipstaff::cli::add_monitor_commands(app);
  tipstaff::cli::add_demo_command(app);

  return tipstaff::cli::run_command_line(app, argc, argv, [&app] {
    for (const char* launcher : {"run", "exec", "mcp", "browser"}) {
      if (app.got_subcommand(launcher)) return tipstaff::cli::run_refused;
    }
    return app.got_subcommand("hook") ? tipstaff::cli::hook_blocks : 1;
  });
}
