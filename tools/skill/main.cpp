// `tipstaff skill`, as a program of its own so that `tipstaff` loads neither RE2 nor yaml-cpp.
#include <CLI/CLI.hpp>

#include "tools/cli/command.hpp"
#include "tools/cli/usage.hpp"
#include "tools/skill/commands.hpp"

int main(int argc, char** argv) {
  using namespace tipstaff;

  CLI::App app{"Screen skills, and put what they need to a person.", "tipstaff skill"};
  app.require_subcommand(1);
  cli::explain_usage(app);
  skills::Options options;

  const auto add = [&](const char* name, const char* about, auto run) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name, about);
    command.add_flag("--json", options.json, "Print JSON");
    cli::on_run(command, [&options, run] { return run(options); });
    return command;
  };

  CLI::App& scan = add("scan", "Screen skills. It needs no daemon", skills::scan_skills);
  scan.add_option("path", options.path, "A skill's folder, a folder of skills, or one file")
      ->required();
  scan.add_flag("--sarif", options.sarif, "Print SARIF 2.1.0")->excludes("--json");
  scan.footer("Exits with 0 for approve, 2 for review, 3 for reject, and 1 when it cannot scan.");

  CLI::App& accept = add("accept", "Accept findings, for as long as the skill is not changed",
                         skills::accept_findings);
  accept.add_option("path", options.path, "The skill's folder")->required();
  accept.add_option("findings", options.findings, "Each is RULE, RULE:FILE or RULE:FILE:LINE")
      ->required();
  accept.add_flag("--undo", options.undo, "Make them count again");

  CLI::App& sync = add("sync",
                       "Ask for what a workspace's committed skills need, and withdraw "
                       "what has changed",
                       skills::sync_skills);
  sync.footer("Exits with 3 when a skill is rejected, invalid or not committed as it is on disk.");
  CLI::App& list = add("list", "List an agent's skills", skills::list_skills);
  for (CLI::App* command : {&sync, &list}) {
    command->add_option("workspace", options.path, "The workspace (default: this folder)");
    command->add_option("--agent", options.agent, "The agent (default: the workspace's own)")
        ->type_name("NAME");
  }

  return tipstaff::cli::run_command_line(app, argc, argv);
}
