// plugin add, list, verify, rm, tools and call.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <memory>

#include "adapters/os/files.hpp"
#include "adapters/plugin/store.hpp"
#include "adapters/rpc/client_plugins.hpp"
#include "kernel/plugin/lock.hpp"
#include "kernel/render/json.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"
#include "schemas/plugin.codec.hpp"
#include "tools/cli/access.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/own_session.hpp"
#include "tools/daemon/limit_settings.hpp"

namespace tipstaff::cli {
namespace {

struct PluginOptions {
  std::string folder;
  std::string integrity;
  std::string name;
  std::string arguments;
  bool yes = false;
  bool json = false;
};

Result<rpc::PluginShelf> plugin_shelf() {
  return as_person().and_then(
      [](rpc::Person person) { return person.plugins().map_error(message_of); });
}

std::string plugin_text(const plugin::Installed& plugin) {
  const auto listed = [](const std::vector<std::string>& all) {
    return all.empty() ? "none" : fmt::format("{}", fmt::join(all, ", "));
  };
  return fmt::format(
      "{} {}\n  tools        {}\n  network      {}\n  workspace    {}\n  credentials  {}\n"
      "  integrity    {} ({})\n",
      styled(Style::bold, plugin.name), plugin.version, listed(plugin.tools),
      listed(plugin.network), plugin.filesystem, listed(plugin.credentials), plugin.integrity,
      counted(plugin.files, "file"));
}

std::string plugin_json(const plugin::Installed& plugin) {
  return render::json_as<wire::plugin::Installed>(plugin, wire::write);
}

/// Makes the attempt, and again with the approval if a person has to answer first.
Result<plugin::Called> until_answered(
    rpc::Session& session,
    const std::function<Answer<plugin::Called>(const ApprovalId&)>& attempt) {
  Answer<plugin::Called> called = attempt({});
  if (!called || called->verdict.outcome != Outcome::ask) return called.map_error(message_of);
  fmt::print(stderr, "{}\n", called->explanation);

  const ApprovalId approval = called->verdict.approval.value_or(ApprovalId{});
  Answer<api::Progress> progress = session.wait(approval);
  while (progress && progress->status == ApprovalStatus::pending) {
    progress = session.wait(approval);
  }
  if (!progress) return failure(progress.error());

  const ApprovalStatus status = progress->status;
  if (status != ApprovalStatus::approved && status != ApprovalStatus::granted) {
    return failure(fmt::format("not done: the question was {}", name_of(status)));
  }
  return attempt(approval).map_error(message_of);
}

Result<int> with_toolbox(const rpc::Login& login,
                         const std::function<Result<int>(rpc::Session&, rpc::Toolbox&)>& body) {
  return in_own_session(login, [&](rpc::Session& session) -> Result<int> {
    auto toolbox = session.plugins();
    if (!toolbox) return failure(toolbox.error());
    return body(session, *toolbox);
  });
}

Result<int> propose_plugin(const rpc::Login& login, const std::vector<plugin::File>& files) {
  return with_toolbox(login, [&](rpc::Session& session, rpc::Toolbox& toolbox) -> Result<int> {
    const auto called = until_answered(
        session, [&](const ApprovalId& approval) { return toolbox.install(files, approval); });
    if (!called) return failure(called.error());
    if (called->verdict.outcome == Outcome::allow) return 0;

    fmt::print(stderr, "{}\n", called->explanation);
    return 1;
  });
}

bool person_agrees_to_install() {
  if (::isatty(STDIN_FILENO) == 0) return true;
  fmt::print("Install it? [y/N] ");
  std::fflush(stdout);
  std::string answer;
  std::getline(std::cin, answer);
  answer = text::lower_case(answer);
  return answer == "y" || answer == "yes";
}

Result<int> run_plugin_add(const PluginOptions& options) {
  const Limits limits = daemon::limits_here();
  const auto files = plugin::read_folder(options.folder, limits, ".git");
  const auto lock = files.and_then([&](const auto& read) { return plugin::lock_of(read, limits); });
  if (!lock) {
    return failure(fmt::format("{} cannot be installed:\n{}", text::printable(options.folder),
                               indented(lock.error(), "  ")));
  }
  if (!options.integrity.empty() && options.integrity != lock->integrity) {
    return failure("these are other files than you expect: their integrity is " + lock->integrity);
  }

  const auto login = rpc::log_in();
  if (!login) return failure(login.error());
  fmt::print("{}", plugin_text(plugin::summary_of(*lock)));
  std::fflush(stdout);

  Result<int> status = 0;
  if (auto person = login->person()) {
    if (!options.yes && !person_agrees_to_install()) return failure("nothing was installed");
    const auto added = person->plugins().and_then(
        [&](rpc::PluginShelf shelf) { return shelf.add(*files, lock->integrity); });
    if (!added) return failure(added.error());
  } else {
    status = propose_plugin(*login, *files);
  }
  if (status == 0) fmt::print("Installed {}.\n", lock->name);
  return status;
}

Result<int> run_plugin_list(const PluginOptions& options, bool verify) {
  auto all = plugin_shelf().and_then(
      [&](rpc::PluginShelf shelf) { return shelf.list(verify).map_error(message_of); });
  if (!all) return failure(all.error());

  if (!options.name.empty()) {
    std::erase_if(*all, [&](const plugin::Installed& one) { return one.name != options.name; });
    if (all->empty()) return failure("there is no plugin named " + text::quote(options.name));
  }

  const auto verdict_text = [](const plugin::Installed& one) {
    if (one.problem.empty()) {
      return fmt::format("{}: intact, {}\n", one.name, counted(one.files, "file"));
    }
    return fmt::format("{}: {}, {}\n", one.name, styled(Style::red, "stopped"),
                       text::printable(one.problem));
  };
  print_list(
      *all, options.json, plugin_json,
      [&](const plugin::Installed& one) { return verify ? verdict_text(one) : plugin_text(one); },
      "No plugins. Install one with: tipstaff plugin add DIR");

  const auto is_stopped = [](const plugin::Installed& one) { return !one.problem.empty(); };
  return verify && std::ranges::any_of(*all, is_stopped) ? 1 : 0;
}

Result<int> run_plugin_remove(const std::string& name) {
  const auto removed = plugin_shelf().and_then(
      [&](rpc::PluginShelf shelf) { return shelf.remove(name).map_error(message_of); });
  if (!removed) return failure(removed.error());
  fmt::print("Removed {}.\n", name);
  return 0;
}

Result<int> run_plugin_tools(bool json) {
  const auto login = rpc::log_in();
  if (!login) return failure(login.error());

  return with_toolbox(*login, [&](rpc::Session& /*session*/, rpc::Toolbox& toolbox) -> Result<int> {
    const auto tools = toolbox.tools();
    if (!tools) return failure(tools.error());
    print_list(
        *tools, json,
        [](const plugin::Tool& tool) {
          return render::json_as<wire::plugin::Tool>(tool, wire::write);
        },
        [](const plugin::Tool& tool) {
          return fmt::format("{}\n  {}\n  {}\n", tool.name, tool.description,
                             text::printable(tool.input_schema));
        },
        "No plugin is installed.");
    return 0;
  });
}

Result<int> run_plugin_call(const PluginOptions& options) {
  const Result<std::string> arguments =
      options.arguments == "-"
          ? os::read_all(STDIN_FILENO, "the arguments", daemon::limits_here().tool_arguments)
          : options.arguments;
  if (!arguments) return failure(arguments.error());
  const auto login = rpc::log_in();
  if (!login) return failure(login.error());

  return with_toolbox(*login, [&](rpc::Session& session, rpc::Toolbox& toolbox) -> Result<int> {
    const auto called = until_answered(session, [&](const ApprovalId& approval) {
      return toolbox.call(options.name, *arguments, approval);
    });
    if (!called) return failure(called.error());

    if (options.json) {
      fmt::print("{}\n", render::json_as<wire::plugin::Called>(*called, wire::write));
    } else {
      fmt::print(called->exit ? stdout : stderr, "{}\n",
                 called->exit ? called->text : called->explanation);
    }
    const bool worked = called->exit && called->exit->status == 0;
    return worked && called->scan.result != ScanResult::block ? 0 : 1;
  });
}

}  // namespace

void add_plugin_commands(CLI::App& app) {
  const auto options = std::make_shared<PluginOptions>();
  CLI::App& group = *app.add_subcommand("plugin", "Install and use tools that run in a sandbox");
  group.require_subcommand(1);

  CLI::App& add = *group.add_subcommand("add", "Install or replace one, from a folder");
  add.add_option("DIR", options->folder, "The folder with its MANIFEST.json")->required();
  add.add_option("--integrity", options->integrity, "Install it only if it has this sha512-...");
  add.add_flag("-y,--yes", options->yes, "Do not ask on the terminal");
  on_run(add, [options] { return run_plugin_add(*options); });

  CLI::App& list = *group.add_subcommand("list", "List them, with what each may reach");
  on_run(list, [options] { return run_plugin_list(*options, false); });

  CLI::App& verify = *group.add_subcommand("verify", "Compare the installed files with their lock");
  verify.add_option("NAME", options->name, "Only this plugin");
  on_run(verify, [options] { return run_plugin_list(*options, true); });

  CLI::App& remove = *group.add_subcommand("rm", "Remove one, with its files");
  remove.add_option("NAME", options->name, "The plugin")->required();
  on_run(remove, [options] { return run_plugin_remove(options->name); });

  CLI::App& tools = *group.add_subcommand("tools", "As an agent: list the tools");
  on_run(tools, [options] { return run_plugin_tools(options->json); });

  CLI::App& call = *group.add_subcommand("call", "As an agent: call a tool through the gate");
  call.add_option("TOOL", options->name, "PLUGIN.TOOL")->required();
  call.add_option("JSON", options->arguments, "Its arguments, or - for standard input");
  on_run(call, [options] { return run_plugin_call(*options); });

  for (CLI::App* reporting : {&list, &verify, &tools, &call}) {
    reporting->add_flag("--json", options->json, "Print JSON");
  }
}

}  // namespace tipstaff::cli
