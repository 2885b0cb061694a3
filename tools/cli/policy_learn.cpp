#include <fmt/format.h>

#include <filesystem>
#include <memory>

#include "kernel/policy/learn.hpp"
#include "kernel/render/json.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/policy_commands.hpp"
#include "tools/cli/policy_file.hpp"
#include "tools/cli/policy_history.hpp"

namespace tipstaff::cli {
namespace {

struct PolicyLearnOptions {
  std::optional<std::string> agent;
  std::optional<std::string> base;
  bool all = false;
  bool json = false;
};

constexpr std::size_t most_left_out_shown = 50;

/// The runs of the agent named; else those in this folder; else the last one anywhere.
Result<policy::Sightings> find_runs(const PolicyLearnOptions& options) {
  policy::Sightings::Wanted wanted{.every_run = options.all};
  if (options.agent) {
    wanted.agent = AgentName{*options.agent};
  } else {
    wanted.workspace = std::filesystem::current_path();
  }

  policy::Sightings chosen{wanted};
  policy::Sightings last{policy::Sightings::Wanted{}};
  const auto read = for_each_record([&](const Record& record) {
    chosen.read(record);
    if (chosen.runs().empty()) last.read(record);
  });
  if (!read) return failure(read.error());

  if (!chosen.runs().empty()) return chosen;
  if (last.runs().empty())
    return failure("no run is recorded yet. Start with: tipstaff run -- COMMAND");
  if (!options.agent && !options.all) return last;

  return failure(fmt::format("no run is recorded {}. The last one has --agent {}",
                             options.agent ? "for that agent" : "in this folder",
                             last.runs().back().agent.text));
}

std::string lesson_toml(const policy::Lesson& lesson,
                        const std::vector<policy::RecordedRun>& runs) {
  // The program's arguments may hold a credential, and a policy is often shared.
  const Command& last = runs.back().command;
  const std::string program = last.arguments.empty() ? "" : last.arguments.front();
  const std::string which = runs.size() == 1 ? "a run" : counted(runs.size(), "run") + ", the last";

  std::string toml = "\n";
  toml += policy::toml_comment(
      fmt::format("Learned from {} of {} in {}", which, program, last.workspace));
  toml += policy::toml_comment(
      lesson.rules.empty() ? "No rule is needed."
                           : "The command chose these hosts. Keep only the ones you trust.");

  for (const policy::DraftRule& rule : lesson.rules) {
    toml += policy::to_toml(rule);
  }

  if (!lesson.left_out.empty()) toml += "\n# Left out:\n";
  const std::size_t shown = std::min(lesson.left_out.size(), most_left_out_shown);
  for (std::size_t line = 0; line < shown; ++line) {
    toml += policy::toml_comment("  " + lesson.left_out[line]);
  }
  if (shown < lesson.left_out.size()) {
    toml += fmt::format("#   and {} more, which --json lists\n", lesson.left_out.size() - shown);
  }
  return toml;
}

std::string draft_json(const policy::DraftRule& rule) {
  return json_with({{"host", render::json_string(rule.host.text)},
                    {"ports", fmt::format("[{}]", fmt::join(rule.ports, ","))},
                    {"methods", json_strings(rule.methods)},
                    {"paths", json_strings(rule.paths)},
                    {"action", render::json_string(rule.action)},
                    {"cleanOnly", rule.clean_only ? "true" : "false"},
                    {"comment", render::json_string(rule.comment)}});
}

Result<int> learn_policy(const PolicyLearnOptions& options) {
  const auto base = options.base ? compile_policy_file(*options.base) : policy::compile({});
  if (!base) return failure(base.error());
  const auto sightings = find_runs(options);
  if (!sightings) return failure(sightings.error());

  const policy::Lesson lesson = policy::learn(sightings->all(), **base);
  const std::string toml = lesson_toml(lesson, sightings->runs());
  if (!options.json) {
    fmt::print("{}", toml);
    return 0;
  }

  std::vector<std::string> rules(lesson.rules.size());
  std::ranges::transform(lesson.rules, rules.begin(), draft_json);
  fmt::print("{}\n", json_with({{"runs", std::to_string(sightings->runs().size())},
                                {"rules", fmt::format("[{}]", fmt::join(rules, ","))},
                                {"leftOut", json_strings(lesson.left_out)},
                                {"toml", render::json_string(toml)}}));
  return 0;
}

}  // namespace

void add_policy_learn(CLI::App& parent) {
  auto options = std::make_shared<PolicyLearnOptions>();
  CLI::App& command = *parent.add_subcommand("learn", "Print rules for what the last run needed");
  command.add_option("--agent", options->agent, "That agent's run; else the last in this folder")
      ->type_name("NAME");
  command.add_flag("--all", options->all, "Every such run, not only the last");
  command.add_option("--policy", options->base, "Leave out what this policy already allows")
      ->type_name("FILE");
  command.add_flag("--json", options->json, "Print JSON");
  on_run(command, [options] { return learn_policy(*options); });
}

}  // namespace tipstaff::cli
