#include "tools/cli/run_request.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "adapters/sandbox/providers.hpp"
#include "kernel/net/host.hpp"
#include "kernel/policy/offer.hpp"
#include "kernel/text/time.hpp"
#include "tools/cli/policy_file.hpp"
#include "tools/cli/run_again.hpp"

namespace tipstaff::cli {
namespace {

Result<void> check_run_options(const RunOptions& options) {
  if (options.command.empty()) return failure("name a command: tipstaff run -- COMMAND");
  if (options.rerun && !options.unattended) return failure("--rerun needs --unattended");
  if (options.image) {
    const auto image = policy::parse_image_name(*options.image);
    if (!image) return failure("--image: " + image.error());
  }
  const auto provider = sandbox::choose_provider(options.sandbox, options.image.value_or(""));
  if (!provider) return failure(provider.error() + ". See --sandbox and --image");
  if (std::getenv("TIPSTAFF_TOKEN") != nullptr &&
      (options.policy || options.agent || options.workspace)) {
    return failure(
        "only a person chooses --policy, --agent or --workspace. With $TIPSTAFF_TOKEN set, a "
        "command runs as that agent, under its recorded policy");
  }
  return {};
}

}  // namespace

Result<RunRequest> read_run_request(const RunOptions& options) {
  if (auto checked = check_run_options(options); !checked) return failure(checked.error());
  const auto home = os::find_home();
  if (!home) return failure(home.error());

  const auto workspace =
      sandbox::locate(std::filesystem::absolute(options.workspace.value_or(".")));
  if (workspace.shape != sandbox::Shape::folder) {
    return failure(fmt::format("the workspace {} is not a folder", workspace.real.string()));
  }
  RunRequest request{
      .home = *home,
      .agent = options.agent ? AgentName{*options.agent} : agent_of_workspace(workspace.real),
      .launch = {.command = {.arguments = options.command, .workspace = workspace.real}}};

  request.launch.command.image = options.image.value_or("");
  // What goes without saying is left out, so that one command has one digest.
  if (options.sandbox != "bwrap" && !options.image)
    request.launch.command.sandbox = options.sandbox;
  request.launch.shared = options.gateway;
  request.environment = sandbox::host_environment();

  if (options.timeout) {
    const auto timeout = text::parse_duration(*options.timeout);
    if (!timeout) return failure("--timeout: " + timeout.error());
    request.launch.timeout = *timeout;
  }
  for (const std::string& typed : options.publish) {
    const auto port = net::parse_port(typed);
    if (!port) return failure("--publish: " + port.error());
    if (std::ranges::count(sandbox::own_ports, *port) != 0) {
      return failure(fmt::format("--publish: in a sandbox, port {} is the gate's", *port));
    }
    if (std::ranges::count(request.publish, *port) == 0) request.publish.push_back(*port);
  }
  if (options.policy) {
    auto policy = load_policy(*options.policy);
    if (!policy) return failure(policy.error());
    request.policy = std::move(*policy);
  }

  // A person's command never parks itself, but an agent's can, and then it runs on approval.
  request.launch.unattended = options.unattended;
  const bool may_park = std::getenv("TIPSTAFF_TOKEN") != nullptr && options.unattended;
  if (options.rerun || may_park)
    request.launch.relaunch = describe_relaunch(request, options.rerun);
  return request;
}

Result<rpc::Launched> launch(const RunRequest& request) {
  if (std::getenv("TIPSTAFF_API") != nullptr) {
    return failure(
        "`run` needs the daemon's Unix socket, so it does not work with $TIPSTAFF_API set or "
        "inside a sandbox");
  }

  auto launched = rpc::log_in(request.home).and_then([&](const rpc::Login& login) {
    if (login.identity().role == api::Role::person) {
      return login.person().and_then([&](rpc::Person person) {
        return person.launch(request.agent, request.policy, request.launch);
      });
    }
    if (auto session = login.session()) return session->launch(request.launch);
    return login.agent().and_then([&](rpc::Agent agent) { return agent.launch(request.launch); });
  });
  if (!launched) return failure(launched.error());
  return std::move(*launched);
}

}  // namespace tipstaff::cli
