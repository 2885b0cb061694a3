// `tipstaff replay` hands over to tipstaff-replay, so that this program need not link RocksDB.
#include <unistd.h>

#include <string>
#include <vector>

#include "adapters/os/files.hpp"
#include "adapters/os/home.hpp"
#include "tools/cli/commands.hpp"

namespace tipstaff::cli {

void add_replay(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("replay", "Verify the log, and review what happened");
  command.prefix_command();
  command.set_help_flag();

  on_run(command, [&command]() -> Result<int> {
    std::string program = os::program_folder() / "tipstaff-replay";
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

}  // namespace tipstaff::cli
