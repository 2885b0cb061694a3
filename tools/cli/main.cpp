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

  try {
    app.parse(argc, argv);
  } catch (const CLI::RuntimeError& ended) {
    return ended.get_exit_code();
  } catch (const CLI::ParseError& error) {
    const int status = app.exit(error);
    if (status != 0 && app.got_subcommand("hook")) return tipstaff::cli::hook_blocks;
    if (status != 0 && (app.got_subcommand("mcp") || app.got_subcommand("exec")))
      return tipstaff::cli::run_refused;
    return status != 0 && app.got_subcommand("run") ? tipstaff::cli::run_refused : status;
  }
  return 0;
}
