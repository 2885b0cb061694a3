#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "adapters/os/files.hpp"
#include "adapters/sandbox/environment.hpp"
#include "adapters/sandbox/toolchains.hpp"
#include "kernel/import/import.hpp"
#include "kernel/render/json.hpp"
#include "kernel/text/printable.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/policy_commands.hpp"
#include "tools/daemon/limit_settings.hpp"

namespace tipstaff::cli {
namespace {

struct PolicyImportOptions {
  std::string file;
  std::string workspace = ".";
  bool accept_looser = false;
  bool json = false;
};

Result<importing::Surroundings> surroundings_of(const std::string& workspace) {
  sandbox::Environment host = sandbox::host_environment();
  if (!host["HOME"].starts_with('/')) return failure("$HOME must be an absolute path");

  importing::Surroundings around{
      .home = sandbox::locate(host["HOME"]).real,
      .workspace = sandbox::locate(std::filesystem::absolute(workspace)).real,
      .shown = {"/usr", "/etc", "/opt", "/bin", "/sbin", "/lib", "/lib64", "/nix/store"}};
  for (const sandbox::Place& toolchain : sandbox::find_toolchains(host, {})) {
    around.shown.push_back(toolchain.real);
  }
  return around;
}

void print_import_json(const importing::Imported& imported, bool withheld) {
  std::vector<std::string> differences;
  differences.reserve(imported.differences.size());
  for (const importing::Difference& one : imported.differences) {
    differences.push_back(json_with({{"effect", render::json_string(name_of(one.effect))},
                                     {"where", render::json_string(one.where)},
                                     {"text", render::json_string(one.text)}}));
  }
  fmt::print("{}\n",
             json_with({{"format", render::json_string(imported.format)},
                        {"policy", withheld ? "null" : render::json_string(imported.policy)},
                        {"differences", fmt::format("[{}]", fmt::join(differences, ","))}}));
}

Result<int> import_policy(const PolicyImportOptions& options) {
  const std::size_t limit = daemon::limits_here().policy_size;
  const auto document = options.file == "-"
                            ? os::read_all(STDIN_FILENO, "the standard input", limit)
                            : os::read_file(options.file, limit);
  if (!document) return failure(document.error());
  const auto around = surroundings_of(options.workspace);
  if (!around) return failure(around.error());

  const auto imported = importing::import_policy(text::printable(options.file), *document, *around);
  if (!imported) return failure(imported.error());

  const auto looser = std::ranges::count(imported->differences, importing::Effect::looser,
                                         &importing::Difference::effect);
  const bool withheld = looser > 0 && !options.accept_looser;
  if (options.json) {
    print_import_json(*imported, withheld);
    return withheld ? 1 : 0;
  }

  for (const importing::Difference& one : imported->differences) {
    fmt::print(stderr, "{}: {}: {}\n", name_of(one.effect), one.where, one.text);
  }
  if (withheld) {
    return failure(fmt::format(
        "the result would be looser than the original in {}, so it is not printed. Change the "
        "original, or give --accept-looser",
        counted(static_cast<std::size_t>(looser), "way")));
  }
  fmt::print("{}", imported->policy);
  return 0;
}

}  // namespace

void add_policy_import(CLI::App& parent) {
  auto options = std::make_shared<PolicyImportOptions>();
  CLI::App& command = *parent.add_subcommand(
      "import", "Print Prax's egress policy, or sandbox-runtime's settings, as a policy");
  command.add_option("FILE", options->file, "The JSON file, or - for the standard input")
      ->required();
  command.add_option("--workspace", options->workspace, "Where it will be used; else this folder")
      ->type_name("DIR");
  command.add_flag("--accept-looser", options->accept_looser,
                   "Print it even where it allows more than the original");
  command.add_flag("--json", options->json, "Print JSON");
  on_run(command, [options] { return import_policy(*options); });
}

}  // namespace tipstaff::cli
