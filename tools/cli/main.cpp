#include <CLI/CLI.hpp>

#include "tools/cli/commands.hpp"

int main(int argc, char** argv) {
  CLI::App app{"Tipstaff contains an AI agent from the outside.", "tipstaff"};
  app.set_version_flag("--version", TIPSTAFF_VERSION);
  app.require_subcommand(1);

  CLI11_PARSE(app, argc, argv);
  return 0;
}
