// agent, token and passphrase: who can log in.
#include <fmt/core.h>
#include <unistd.h>

#include <memory>

#include "adapters/os/files.hpp"
#include "adapters/os/terminal.hpp"
#include "kernel/render/json.hpp"
#include "kernel/text/printable.hpp"
#include "schemas/api.codec.hpp"
#include "tools/cli/access.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/policy_file.hpp"

namespace tipstaff::cli {
namespace {

struct RosterOptions {
  std::string name;
  std::optional<std::string> policy;
  std::string role;
  bool revoke = false;
  bool json = false;
};

/// Alone on the standard output, so that a shell can capture it.
void print_token(const RosterOptions& options, const std::string& token) {
  if (options.json) {
    fmt::print("{}\n", json_with({{"name", render::json_string(options.name)},
                                  {"token", render::json_string(token)}}));
    return;
  }
  fmt::print(stderr, "This token is shown only now. Give it to its holder as $TIPSTAFF_TOKEN.\n");
  fmt::print("{}\n", token);
}

Result<int> add_agent(const RosterOptions& options) {
  std::optional<PolicySource> policy;
  if (options.policy) {
    auto loaded = load_policy(*options.policy);
    if (!loaded) return failure(loaded.error());
    policy = std::move(*loaded);
  }

  auto person = as_person();
  if (!person) return failure(person.error());
  const auto token = person->add_agent({options.name}, policy);
  if (!token && token.error().code == RefusalCode::conflict) {
    return failure(fmt::format("{}. For a new token: tipstaff token agent {}",
                               token.error().message, options.name));
  }
  if (!token) return failure(token.error());

  print_token(options, *token);
  return 0;
}

std::string agent_text(const api::AgentState& agent) {
  const std::string policy = agent.policy.empty() ? "built-in" : text::printable(agent.policy);
  std::string text =
      fmt::format("{}\n  {}, {}, {}\n  policy: {}\n", styled(Style::bold, agent.name.text),
                  counted(agent.sessions, "session"), counted(agent.questions, "question"),
                  counted(agent.grants, "grant"), policy);
  if (agent.taint) text += "  tainted: a session " + text::printable(agent.taint->cause) + "\n";
  return text;
}

Result<int> list_agents(const RosterOptions& options) {
  auto person = as_person();
  if (!person) return failure(person.error());
  const auto agents = person->agents();
  if (!agents) return failure(agents.error());

  const auto as_json = [](const api::AgentState& agent) {
    return render::json_as<wire::api::AgentState>(agent, wire::write);
  };
  print_list(*agents, options.json, as_json, agent_text, "There are no agents yet.");
  return 0;
}

Result<int> remove_agent(const RosterOptions& options) {
  auto person = as_person();
  if (!person) return failure(person.error());
  if (auto removed = person->remove_agent({options.name}); !removed)
    return failure(removed.error());

  fmt::print("Removed {}, with its tokens, grants and sandbox home. Its records stay.\n",
             options.name);
  return 0;
}

Result<int> renew_token(const RosterOptions& options) {
  api::Role role = api::Role::agent;
  if (options.role == "channel") role = api::Role::channel;
  if (options.role == "taint") role = api::Role::taint;
  if (options.role == "auditor") role = api::Role::auditor;

  auto person = as_person();
  if (!person) return failure(person.error());
  if (options.revoke) {
    if (auto gone = person->revoke_token(role, options.name); !gone) return failure(gone.error());
    fmt::print("Revoked the {} token of {}.\n", options.role, options.name);
    return 0;
  }

  const auto token = person->issue_token(role, options.name);
  if (!token) return failure(token.error());
  print_token(options, *token);
  return 0;
}

Result<std::string> new_passphrase() {
  if (::isatty(STDIN_FILENO) == 0) {
    auto piped = os::read_all(STDIN_FILENO, "the standard input", kibibyte + 1);
    if (piped && piped->ends_with('\n')) piped->pop_back();
    return piped;
  }

  auto first = os::ask_unseen("New passphrase: ");
  if (!first) return first;
  auto second = os::ask_unseen("Again: ");
  if (second && second != first) return failure("they differ, so nothing has changed");
  return second;
}

Result<int> change_passphrase(bool set) {
  auto person = as_person();
  if (!person) return failure(person.error());

  const auto passphrase = set ? new_passphrase() : std::string{};
  if (!passphrase) return failure(passphrase.error());
  if (set && passphrase->empty()) return failure("the passphrase is empty");
  if (auto done = person->set_passphrase(*passphrase); !done) return failure(done.error());

  fmt::print("{}\n", set ? "The Person key is gone. Commands and the console now ask for this."
                         : "There is a new Person key, and no passphrase.");
  return 0;
}

void add_agent_commands(CLI::App& agent, const std::shared_ptr<RosterOptions>& options) {
  agent.require_subcommand(1);

  CLI::App& add = *agent.add_subcommand("add", "Create an agent, and print its token");
  add.add_option("name", options->name, "Letters, digits, '.', '_' and '-'")->required();
  add.add_option("--policy", options->policy, "Its default policy")->type_name("FILE");
  add.add_flag("--json", options->json, "Print JSON");
  on_run(add, [options] { return add_agent(*options); });

  CLI::App& list = *agent.add_subcommand("list", "List the agents");
  list.add_flag("--json", options->json, "Print JSON");
  on_run(list, [options] { return list_agents(*options); });

  CLI::App& remove = *agent.add_subcommand("rm", "Remove an agent, and end all that it is doing");
  remove.add_option("name", options->name, "The agent")->required();
  on_run(remove, [options] { return remove_agent(*options); });
}

}  // namespace

void add_roster_commands(CLI::App& app) {
  const auto options = std::make_shared<RosterOptions>();
  add_agent_commands(*app.add_subcommand("agent", "Add, list and remove agents"), options);

  CLI::App& token = *app.add_subcommand("token", "Print a new token, which replaces the old one");
  token.add_option("role", options->role, "What it gives")
      ->required()
      ->check(CLI::IsMember({"agent", "channel", "taint", "auditor"}));
  token.add_option("name", options->name, "The agent, or any name for an auditor")->required();
  token.add_flag("--revoke", options->revoke, "Revoke the old one, and make none");
  token.add_flag("--json", options->json, "Print JSON");
  on_run(token, [options] { return renew_token(*options); });

  CLI::App& passphrase = *app.add_subcommand("passphrase", "Log in by passphrase, not by key file");
  passphrase.require_subcommand(1);
  on_run(*passphrase.add_subcommand("set", "Set or change it, and remove the Person key"),
         [] { return change_passphrase(true); });
  on_run(*passphrase.add_subcommand("rm", "Go back to a Person key"),
         [] { return change_passphrase(false); });
}

}  // namespace tipstaff::cli
