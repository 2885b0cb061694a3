#include "actors/capabilities/hosting.hpp"

#include "actors/capabilities/process.hpp"

namespace tipstaff::capabilities {

void account_for_lost_commands(actors::Runtime& runtime) {
  std::vector<std::pair<Stream, Exit>> lost;
  for (const auto& [stream, state] : runtime.world().execs) {
    if (!state.command.placement) continue;
    const Ending ending =
        state.phase == exec::Phase::running ? Ending::interrupted : Ending::refused;
    lost.emplace_back(stream, Exit{ending, status_not_run, "the daemon stopped"});
  }

  for (const auto& [stream, exit] : lost) {
    runtime.submit(stream, exec::Input{exec::End{exit}});
    runtime.submit(stream, exec::Input{exec::Clean{}});
  }
}

void stop_hosting(Hosting& hosting) {
  hosting.open_door = nullptr;
  hosting.named.clear();
  hosting.processes.clear();
}

}  // namespace tipstaff::capabilities
