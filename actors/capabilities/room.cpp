#include "actors/capabilities/room.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "actors/quota.hpp"

namespace tipstaff::capabilities {
namespace {

constexpr std::size_t longest_short_command = 8 * kibibyte;

std::size_t size_of_command_in(const Question& question) {
  const auto* command = std::get_if<Command>(&question.action);
  return command == nullptr ? 0 : size_of(*command);
}

std::size_t commands_held(const World& world, const AgentName& agent, const gate::Gate& gate) {
  std::size_t size = 0;
  // The gate and the approval each hold an open question.
  for (const auto& [id, open] : gate.questions) {
    size += 2 * size_of_command_in(open.question);
  }
  for (const auto& [id, resume] : gate.resumes) {
    size += size_of_command_in(resume.question);
  }
  for (const auto& [id, session] : gate.sessions) {
    const auto exec = world.execs.find(exec_stream(agent, session.exec.value_or(AttemptId{})));
    if (exec != world.execs.end()) size += size_of(exec->second.command);
  }
  return size;
}

bool is_approved(const Command& command, const gate::Gate& gate) {
  return std::ranges::any_of(gate.questions, [&](const auto& entry) {
    const auto* asked = std::get_if<Command>(&entry.second.question.action);
    return entry.second.approved && asked != nullptr && *asked == command;
  });
}

}  // namespace

std::size_t size_of(const Command& command) {
  // An empty argument still takes room in a record.
  constexpr std::size_t argument_overhead = 24;
  std::size_t size = command.workspace.size() + command.sandbox.size() + command.image.size();
  for (const std::string& argument : command.arguments) {
    size += argument.size() + argument_overhead;
  }
  if (const std::optional<Placement>& placement = command.placement) {
    size += placement->folder.size();
    for (const auto* texts : {&placement->environment, &placement->mounts}) {
      for (const std::string& text : *texts) {
        size += text.size() + argument_overhead;
      }
    }
  }
  return size;
}

Answer<void> check_room_for(const Command& command, const Bearer& bearer, const AgentName& agent) {
  const gate::Gate* gate = find_gate(bearer.world(), agent);
  const std::size_t limit = bearer.services().limits.agent_backlog;
  if (gate == nullptr || size_of(command) <= longest_short_command ||
      commands_held(bearer.world(), agent, *gate) < limit || is_approved(command, *gate)) {
    return {};
  }
  return refused(RefusalCode::over_limit, actors::backlog_is_full("commands", limit));
}

Answer<void> make_room(const Bearer& bearer, const AgentName& agent) {
  if (auto allowed = bearer.check(); !allowed) return allowed;
  const Services& services = bearer.services();
  const gate::Gate* gate = find_gate(bearer.world(), agent);
  if (gate == nullptr) return {};

  // A lease outlasts its session. A raise is never refused, so it is the next session that is.
  constexpr std::size_t leases_for_each_session = 20;
  if (gate->leases.size() >= leases_for_each_session * services.limits.sessions) {
    return refused(RefusalCode::over_limit,
                   fmt::format("the agent has had {} tainted sessions within minutes ({} times "
                               "limits.sessions): try again later",
                               gate->leases.size(), leases_for_each_session));
  }
  if (gate->sessions.size() < services.limits.sessions) return {};

  std::set<SessionId> families_in_use;
  for (const auto& [id, session] : gate->sessions) {
    if (session.exec || gate::is_taint_hold(session) || services.holders.contains(id)) {
      families_in_use.insert(session.root);
    }
  }

  const gate::Session* stalest = nullptr;
  for (const auto& [id, session] : gate->sessions) {
    if (session.parent || families_in_use.contains(session.root)) continue;
    if (stalest == nullptr || session.seen < stalest->seen) stalest = &session;
  }
  if (stalest == nullptr) {
    return refused(
        RefusalCode::over_limit,
        fmt::format("the agent has {} sessions in use (limits.sessions)", gate->sessions.size()));
  }

  bearer.runtime().submit(gate_stream(agent), gate::Input{gate::CloseSession{stalest->id}});
  return {};
}

}  // namespace tipstaff::capabilities
