#include <fmt/core.h>

#include <memory>

#include "kernel/policy/overview.hpp"
#include "kernel/text/printable.hpp"
#include "tools/cli/access.hpp"
#include "tools/cli/policy_commands.hpp"
#include "tools/cli/policy_file.hpp"
#include "tools/cli/policy_history.hpp"

namespace tipstaff::cli {
namespace {

struct PolicyApplyOptions {
  std::string file;
  std::optional<std::string> agent;
};

Result<int> apply_policy_file(const PolicyApplyOptions& options) {
  const auto compiled = compile_policy_file(options.file);
  if (!compiled) return failure(compiled.error());
  for (const std::string& warning : policy::overview_of(**compiled).warnings) {
    fmt::print(stderr, "{}\n", warning);
  }

  auto person = as_person();
  if (!person) return failure(person.error());

  const AgentName agent = chosen_agent(options.agent);
  const auto applied = person->apply_policy(agent, (*compiled)->source);
  if (!applied) return failure(applied.error());

  fmt::print(
      "Applied {} to the agent {}.\n"
      "Its network rules are in force now, except in runs that were given --policy.\n",
      text::printable(options.file), agent.text);
  return 0;
}

}  // namespace

void add_policy_apply(CLI::App& parent) {
  auto options = std::make_shared<PolicyApplyOptions>();
  CLI::App& command = *parent.add_subcommand("apply", "Make a policy an agent's default, at once");
  command.add_option("FILE", options->file, "The policy")->required();
  command.add_option("--agent", options->agent, "The agent; else this folder's")->type_name("NAME");
  on_run(command, [options] { return apply_policy_file(*options); });
}

}  // namespace tipstaff::cli
