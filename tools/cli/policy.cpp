#include <fmt/format.h>

#include <memory>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "kernel/action/action.hpp"
#include "kernel/net/request.hpp"
#include "kernel/policy/egress.hpp"
#include "kernel/policy/hosting.hpp"
#include "kernel/policy/overview.hpp"
#include "kernel/render/json.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/explain.hpp"
#include "kernel/text/printable.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/policy_commands.hpp"
#include "tools/cli/policy_file.hpp"
#include "tools/cli/policy_history.hpp"

namespace tipstaff::cli {
namespace {

struct PolicyCheckOptions {
  std::string file;
  bool json = false;
};

struct PolicyExplainOptions {
  std::optional<std::string> file;
  std::optional<std::string> agent;
  std::string method;
  std::string url;
  std::string phase = "run";
  bool tainted = false;
  bool json = false;
};

std::vector<std::string> split_lines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream{text};
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(line);
  }
  return lines;
}

Result<int> check_policy(const PolicyCheckOptions& options) {
  const auto compiled = compile_policy_file(options.file);
  if (!compiled && options.json) {
    const std::string problems = json_strings(split_lines(compiled.error()));
    fmt::print("{}\n", json_with({{"valid", "false"}, {"problems", problems}}));
    return 1;
  }
  if (!compiled) {
    // Without the program's name in front, editors can jump to each line.
    fmt::print(stderr, "{}\n", compiled.error());
    return 1;
  }

  const policy::Overview overview = policy::overview_of(**compiled);
  if (options.json) {
    fmt::print("{}\n", json_with({{"valid", "true"},
                                  {"problems", "[]"},
                                  {"warnings", json_strings(overview.warnings)},
                                  {"default", render::json_string(overview.default_action)},
                                  {"networkRules", std::to_string(overview.network_rules)},
                                  {"toolRules", std::to_string(overview.tool_rules)}}));
    return 0;
  }

  for (const std::string& warning : overview.warnings) {
    fmt::print(stderr, "{}\n", warning);
  }
  fmt::print("{} is valid: {}, {}; the default is {}\n", text::printable(options.file),
             counted(overview.network_rules, "network rule"),
             counted(overview.tool_rules, "tool rule"), overview.default_action);
  return 0;
}

struct Assessed {
  Action action;
  Verdict verdict;
};

Result<Assessed> assess_typed(const policy::Policy& rules, const PolicyExplainOptions& options) {
  std::optional<Taint> taint;
  if (options.tainted) taint = Taint{.cause = "is tainted"};

  const auto assess = [&](const auto& traffic) {
    return Assessed{traffic, policy::assess(rules, traffic, taint)};
  };
  const std::string method = text::upper_case(options.method);
  if (method != "CONNECT") return net::parse_url(method, options.url).map(assess);

  return net::parse_endpoint(options.url, std::nullopt).map([&](const net::Endpoint& endpoint) {
    return assess(Connection{endpoint.host, endpoint.port});
  });
}

void print_explanation_json(const Assessed& assessed) {
  const Verdict& verdict = assessed.verdict;
  const auto [why, next] = text::explain(verdict);

  std::vector<std::string> asked;
  asked.reserve(verdict.asked.size());
  for (const Reason reason : verdict.asked) {
    asked.emplace_back(name_of(reason));
  }

  std::string rule = "null";
  if (verdict.rule) {
    rule = json_with({{"file", render::json_string(verdict.rule->file)},
                      {"line", std::to_string(verdict.rule->line)}});
  }

  fmt::print("{}\n", json_with({{"summary", render::json_string(summary_of(assessed.action))},
                                {"outcome", render::json_string(name_of(verdict.outcome))},
                                {"reason", render::json_string(name_of(verdict.reason))},
                                {"asked", json_strings(asked)},
                                {"rule", rule},
                                {"detail", render::json_string(verdict.detail)},
                                {"why", render::json_string(why)},
                                {"next", render::json_string(next)}}));
}

Result<int> explain_policy(const PolicyExplainOptions& options) {
  const auto compile = [](PolicySource source) {
    return policy::compile(std::move(source), daemon::limits_here());
  };
  const auto compiled = options.file
                            ? compile_policy_file(*options.file)
                            : applied_policy(chosen_agent(options.agent)).and_then(compile);
  if (!compiled) return failure(compiled.error());

  const auto phase = text::one_of<SandboxPhase>({"run", "provision", "cleanup"})(options.phase);
  if (!phase) return failure("--phase: " + phase.error());

  const auto assessed = assess_typed(*policy::in_phase(*compiled, *phase), options);
  if (!assessed) return failure(assessed.error());

  if (options.json) {
    print_explanation_json(*assessed);
    return 0;
  }

  const auto [why, next] = text::explain(assessed->verdict);
  fmt::print("{}: {}\n", name_of(assessed->verdict.outcome), summary_of(assessed->action));
  for (const std::string& line : split_lines(why + "\n" + next)) {
    fmt::print("  {}\n", line);
  }
  return 0;
}

void add_policy_check(CLI::App& parent) {
  auto options = std::make_shared<PolicyCheckOptions>();
  CLI::App& command = *parent.add_subcommand("check", "Find the mistakes in a policy");
  command.add_option("FILE", options->file, "The policy")->required();
  command.add_flag("--json", options->json, "Print JSON");
  on_run(command, [options] { return check_policy(*options); });
}

void add_policy_explain(CLI::App& parent) {
  auto options = std::make_shared<PolicyExplainOptions>();
  CLI::App& command = *parent.add_subcommand("explain", "Say how a request would be judged");
  command.add_option("METHOD", options->method, "GET, POST and so on; CONNECT for raw TCP")
      ->required();
  command.add_option("URL", options->url, "A whole URL; HOST:PORT after CONNECT")->required();
  command.add_option("--policy", options->file, "The policy; else the agent's default")
      ->type_name("FILE");
  command.add_option("--agent", options->agent, "The agent; else this folder's")
      ->type_name("NAME")
      ->excludes("--policy");
  command.add_option("--phase", options->phase, "As from a command of that phase")
      ->type_name("provision|run|cleanup");
  command.add_flag("--tainted", options->tainted, "As from a session that holds private data");
  command.add_flag("--json", options->json, "Print JSON");
  on_run(command, [options] { return explain_policy(*options); });
}

}  // namespace

void add_policy_commands(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("policy", "Write, check and apply policies");
  command.require_subcommand(1);

  add_policy_init(command);
  add_policy_check(command);
  add_policy_explain(command);
  add_policy_apply(command);
  add_policy_learn(command);
  add_policy_import(command);
}

}  // namespace tipstaff::cli
