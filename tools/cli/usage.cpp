#include "tools/cli/usage.hpp"

#include <fmt/core.h>

#include <vector>

#include "kernel/text/printable.hpp"
#include "kernel/text/spelling.hpp"

namespace tipstaff::cli {

std::string usage_error(const CLI::App* app, const CLI::Error& error) {
  const CLI::App* reached = app;
  while (!reached->get_subcommands().empty())
    reached = reached->get_subcommands().front();

  std::vector<std::string_view> known;
  for (const CLI::App* command : reached->get_subcommands({})) {
    if (!command->get_group().empty()) known.emplace_back(command->get_name());
  }
  if (known.empty()) return CLI::FailureMessage::simple(app, error);

  const std::vector<std::string> typed = reached->remaining();
  if (typed.empty()) return app->help();
  return fmt::format("tipstaff: there is no command {}. The nearest is \"{}\"; --help lists all.\n",
                     text::quote(typed.front()), text::nearest(typed.front(), known).word);
}

}  // namespace tipstaff::cli
