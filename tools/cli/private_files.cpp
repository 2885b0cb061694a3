// private: the files that count as private because a tainted session wrote them.
#include <fmt/core.h>

#include <memory>

#include "adapters/sandbox/place.hpp"
#include "kernel/render/json.hpp"
#include "kernel/text/printable.hpp"
#include "schemas/api.codec.hpp"
#include "tools/cli/access.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"

namespace tipstaff::cli {
namespace {

struct PrivateOptions {
  std::vector<std::string> paths;
  bool all = false;
  bool json = false;
};

Result<int> list_private_files(const PrivateOptions& options) {
  const auto marked = as_person().and_then(
      [](rpc::Person person) { return person.private_files().map_error(message_of); });
  if (!marked) return failure(marked.error());

  const auto as_json = [](const files::PrivateFile& file) {
    return render::json_as<wire::files::PrivateFile>(file, wire::write);
  };
  if (options.json || marked->empty()) {
    print_list(*marked, options.json, as_json, as_json, "No file was written while tainted.");
    return 0;
  }
  for (const files::PrivateFile& file : *marked) {
    const char* what = file.unswept ? "whatever changed since a run" : "written";
    fmt::print("{}  {}\n", text::printable(file.path),
               styled(Style::faint, fmt::format("{} {} ago, by {}", what, time_since(file.since),
                                                file.agent.text)));
  }
  return 0;
}

Result<int> clear_private_files(const PrivateOptions& options) {
  if (options.paths.empty() != options.all) return failure("name files or folders, or give --all");
  auto person = as_person();
  if (!person) return failure(person.error());

  std::uint64_t total = 0;
  for (const std::string& path : options.all ? std::vector<std::string>{"/"} : options.paths) {
    if (path.empty()) return failure("a path cannot be empty");
    const auto cleared =
        person->clear_private_files(sandbox::locate(std::filesystem::absolute(path)).real);
    if (!cleared) return failure(text::printable(path) + ": " + cleared.error().message);
    if (*cleared == 0 && !options.all) {
      fmt::print(stderr, "tipstaff: nothing at {} was written while tainted\n",
                 text::printable(path));
    }
    total += *cleared;
  }
  fmt::print("{}\n", options.json ? json_with({{"cleared", std::to_string(total)}})
                                  : fmt::format("Cleared {}.", counted(total, "path")));
  return 0;
}

}  // namespace

void add_private_commands(CLI::App& app) {
  const auto options = std::make_shared<PrivateOptions>();
  CLI::App& group = *app.add_subcommand("private", "List and clear files written while tainted");
  group.require_subcommand(1);

  CLI::App& list = *group.add_subcommand("list", "List them");
  list.add_flag("--json", options->json, "Print JSON");
  on_run(list, [options] { return list_private_files(*options); });

  CLI::App& clear = *group.add_subcommand("clear", "Let commands read them and stay clean");
  clear.add_option("paths", options->paths, "Files, or folders with all that is in them");
  clear.add_flag("--all", options->all, "Everywhere, agents' home folders included");
  clear.add_flag("--json", options->json, "Print JSON");
  on_run(clear, [options] { return clear_private_files(*options); });
}

}  // namespace tipstaff::cli
