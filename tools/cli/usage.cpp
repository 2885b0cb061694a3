#include "tools/cli/usage.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <vector>

#include "kernel/text/printable.hpp"
#include "kernel/text/spelling.hpp"
#include "tools/cli/description.hpp"

namespace tipstaff::cli {
namespace {

std::string usage_error(const CLI::App* app, const CLI::Error& error) {
  const CLI::App* reached = app;
  while (!reached->get_subcommands().empty())
    reached = reached->get_subcommands().front();

  std::vector<std::string_view> known;
  for (const CLI::App* command : reached->get_subcommands({})) {
    if (!command->get_group().empty()) known.emplace_back(command->get_name());
  }
  if (known.empty()) return "tipstaff: " + CLI::FailureMessage::simple(app, error);

  const std::vector<std::string> typed = reached->remaining();
  if (typed.empty()) return app->help();
  return fmt::format("tipstaff: there is no command {}. The nearest is \"{}\"; --help lists all.\n",
                     text::quote(typed.front()), text::nearest(typed.front(), known).word);
}

}  // namespace

void explain_usage(CLI::App& app) {
  app.set_version_flag("--version", "tipstaff " TIPSTAFF_VERSION);
  app.failure_message(usage_error);

  const auto describe = [&app] {
    fmt::print("{}\n", describe_commands(app));
    throw CLI::Success{};
  };
  app.add_flag_callback("--describe-commands", describe)->group("");
}

int run_command_line(CLI::App& app, int argc, char** argv,
                     const std::function<int()>& usage_status) {
  try {
    app.parse(argc, argv);
    return 0;
  } catch (const CLI::RuntimeError& ended) {
    return ended.get_exit_code();
  } catch (const CLI::ParseError& error) {
    if (app.exit(error) == 0) return 0;
    return usage_status ? usage_status() : 1;
  }
}

}  // namespace tipstaff::cli
