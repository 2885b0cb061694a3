#include "tools/cli/run_again.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "adapters/os/fd.hpp"
#include "adapters/os/files.hpp"
#include "adapters/sandbox/environment.hpp"
#include "adapters/sandbox/place.hpp"
#include "kernel/base/limits.hpp"
#include "kernel/text/printable.hpp"
#include "schemas/api_message.hpp"

namespace tipstaff::cli {
namespace {

Result<api::Rerun> read_briefing() {
  const auto bytes = os::read_all(STDIN_FILENO, "the daemon's briefing", 64 * mebibyte);
  if (!bytes) return failure(bytes.error());

  // The command inherits the standard input, and must not find the exec's token there.
  const os::Fd nothing{::open("/dev/null", O_RDONLY | O_CLOEXEC)};
  if (::dup2(nothing.get(), STDIN_FILENO) < 0) return os::system_failure("cannot open /dev/null");

  try {
    return wire::decode<wire::api::Rerun>(*bytes);
  } catch (const kj::Exception&) {
    return failure("only the daemon starts a re-run: see `tipstaff run --unattended --rerun`");
  }
}

/// Where the user's own files are is for this process to say, and not for the first run's caller.
sandbox::Environment rerun_environment(const api::Relaunch& relaunch) {
  sandbox::Environment environment;
  for (const auto& [name, value] : relaunch.environment) {
    environment[name] = value;
  }
  for (const char* name : {"HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"}) {
    environment.erase(name);
    if (const char* own = std::getenv(name)) environment[name] = own;
  }
  return environment;
}

}  // namespace

api::Relaunch describe_relaunch(const RunRequest& request, bool always) {
  std::error_code removed;
  api::Relaunch relaunch{.always = always, .folder = std::filesystem::current_path(removed)};
  relaunch.publish = request.publish;

  const sandbox::Environment& host = request.environment;
  const sandbox::Environment inside = sandbox::clean_environment(host, {});
  for (const auto& [name, value] : host) {
    if (name.starts_with("TIPSTAFF_")) continue;
    const bool harmless = inside.contains(name) && inside.at(name) == value;
    (harmless ? relaunch.environment : relaunch.offered).push_back({name, value});
  }
  return relaunch;
}

Result<Rerun> take_up_rerun() {
  const auto briefing = read_briefing();
  if (!briefing) return failure(briefing.error());
  const auto home = os::find_home();
  if (!home) return failure(home.error());

  const auto& [launch, facts] = *briefing;
  auto exec = rpc::log_in(*home, {.token = facts.token}).and_then(&rpc::Login::exec);
  if (!exec) return failure(exec.error());

  const api::Relaunch relaunch = launch.relaunch.value_or(api::Relaunch{});
  Rerun rerun{.request = {.home = *home, .agent = facts.agent, .launch = launch},
              .launched = {facts, std::move(*exec)}};
  rerun.request.publish = relaunch.publish;
  rerun.request.environment = rerun_environment(relaunch);

  // It was a real path when it was parked. A link there now could lead anywhere.
  const sandbox::Place workspace = sandbox::locate(launch.command.workspace);
  if (workspace.shape != sandbox::Shape::folder || !workspace.links.empty()) {
    rerun.obstacle = "the workspace has been moved: " + text::printable(launch.command.workspace);
  }

  // Without that folder, the command starts at the top of its workspace.
  std::error_code gone;
  std::filesystem::current_path(relaunch.folder, gone);
  return rerun;
}

}  // namespace tipstaff::cli
