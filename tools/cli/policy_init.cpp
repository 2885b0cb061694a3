#include <fcntl.h>
#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>
#include <memory>

#include "adapters/os/fd.hpp"
#include "adapters/os/files.hpp"
#include "kernel/policy/overview.hpp"
#include "kernel/policy/starter.hpp"
#include "kernel/text/printable.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/package_sources.hpp"
#include "tools/cli/policy_commands.hpp"

namespace tipstaff::cli {
namespace {

struct PolicyInitOptions {
  std::string file = "policy.toml";
  std::vector<std::string> agents;
};

Result<std::vector<policy::ChosenProvider>> choose_providers(
    const std::vector<std::string>& names) {
  std::vector<policy::ChosenProvider> chosen;
  for (const std::string& name : names) {
    const auto provider = policy::find_provider(name);
    if (!provider) return failure(provider.error());

    const auto is_same = [&](const auto& other) { return other.provider.name == provider->name; };
    if (std::ranges::any_of(chosen, is_same)) continue;

    chosen.push_back({*provider, std::nullopt});
    const char* url = std::getenv(std::string{provider->url_variable}.c_str());
    if (url != nullptr && *url != '\0') chosen.back().url = url;
  }
  return chosen;
}

/// Never through a link, which an agent could have left in a workspace under that name.
Result<void> write_new_file(const std::string& path, std::string_view content) {
  const os::Fd file{::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644)};
  if (!file && errno == EEXIST) {
    return failure(fmt::format("{} exists already. Name another file, or - to print the starter",
                               text::printable(path)));
  }
  if (!file) return os::system_failure("cannot create " + text::printable(path));
  return os::write_all(file.get(), path, content);
}

Result<int> write_starter(const PolicyInitOptions& options) {
  const auto providers = choose_providers(options.agents);
  if (!providers) return failure(providers.error());

  const std::string starter = policy::starter_policy(find_package_sources(), *providers);
  if (options.file == "-") {
    fmt::print("{}", starter);
    return 0;
  }

  const auto compiled = policy::compile({.path = options.file, .text = starter});
  if (!compiled) return failure(compiled.error());
  if (auto written = write_new_file(options.file, starter); !written)
    return failure(written.error());

  fmt::print("Wrote {0} with {1}. Read it, then:\n  tipstaff run --policy {0} -- COMMAND\n",
             text::printable(options.file),
             counted(policy::overview_of(**compiled).network_rules, "rule"));
  if (providers->empty()) {
    fmt::print("It allows no model provider: --agent claude, codex or gemini would add one.\n");
  }
  return 0;
}

}  // namespace

void add_policy_init(CLI::App& parent) {
  auto options = std::make_shared<PolicyInitOptions>();
  CLI::App& command = *parent.add_subcommand("init", "Write a starter policy for this machine");
  command.add_option("FILE", options->file, "A new file, or - to print")->capture_default_str();
  command
      .add_option("--agent,--provider", options->agents,
                  "Allow the model provider of claude, codex or gemini, or one by its own name")
      ->type_name("NAME")
      ->allow_extra_args(false);
  on_run(command, [options] { return write_starter(*options); });
}

}  // namespace tipstaff::cli
