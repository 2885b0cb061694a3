#include "actors/capabilities/hosting.hpp"

#include "actors/capabilities/process.hpp"

namespace tipstaff::capabilities {
namespace {

using LostCommands = std::vector<Stream>;

/// The sweep for orphaned containers can say what became of one, if it is given this long.
constexpr std::chrono::seconds container_sweep{5};

void end_lost(actors::Runtime& runtime, const LostCommands& lost) {
  for (const Stream& stream : lost) {
    const auto found = runtime.world().execs.find(stream);
    if (found == runtime.world().execs.end()) continue;

    const bool began = found->second.phase == exec::Phase::running;
    const Exit exit{began ? Ending::interrupted : Ending::refused, status_not_run,
                    "the daemon stopped"};
    runtime.submit(stream, exec::Input{exec::End{exit}});
    runtime.submit(stream, exec::Input{exec::Clean{}});
  }
}

void close_lost_sandboxes(actors::Runtime& runtime) {
  for (const auto& [stream, gate] : runtime.world().gates) {
    for (const auto& [id, sandbox] : gate.sandboxes) {
      runtime.submit(stream, gate::Input{gate::CloseSandbox{id}});
    }
  }
}

}  // namespace

void account_for_lost_commands(actors::Runtime& runtime, Hosting& hosting) {
  LostCommands in_containers;
  LostCommands others;
  for (const auto& [stream, state] : runtime.world().execs) {
    if (!state.command.placement) continue;
    (state.command.image.empty() ? others : in_containers).push_back(stream);
  }

  end_lost(runtime, others);
  close_lost_sandboxes(runtime);
  if (in_containers.empty()) return;
  hosting.accounting =
      runtime.loop().at(runtime.loop().now() + container_sweep,
                        [&runtime, in_containers] { end_lost(runtime, in_containers); });
}

void stop_hosting(Hosting& hosting) {
  hosting.open_door = nullptr;
  hosting.accounting.reset();
  hosting.named.clear();
  hosting.processes.clear();
}

}  // namespace tipstaff::capabilities
