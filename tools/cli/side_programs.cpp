// The commands that hand over to tipstaff-NAME, so that this program need not load their libraries.
#include <unistd.h>

#include <string>
#include <vector>

#include "adapters/os/files.hpp"
#include "adapters/os/home.hpp"
#include "tools/cli/commands.hpp"

namespace tipstaff::cli {
namespace {

void add_side_program(CLI::App& app, const std::string& name, const std::string& about) {
  CLI::App& command = *app.add_subcommand(name, about);
  command.prefix_command();
  command.set_help_flag();

  on_run(command, [&command]() -> Result<int> {
    std::string program = os::program_folder() / ("tipstaff-" + command.get_name());
    std::vector<std::string> arguments = command.remaining();

    std::vector<char*> pointers{program.data()};
    for (std::string& argument : arguments) {
      pointers.push_back(argument.data());
    }
    pointers.push_back(nullptr);

    ::execv(program.c_str(), pointers.data());
    return os::system_failure("cannot run " + program);
  });
}

}  // namespace

void add_side_programs(CLI::App& app) {
  add_side_program(app, "screen", "Scan what a model reads and writes, and measure the scanners");
  add_side_program(app, "replay", "Verify the log, and review what happened");
  add_side_program(app, "skill", "Screen skills, and put what they need to a person");
}

}  // namespace tipstaff::cli
