#include "kernel/machine/world.hpp"

#include <stdexcept>
#include <type_traits>

#include "kernel/base/overloaded.hpp"
#include "kernel/machine/machines.hpp"

namespace tipstaff {
namespace {

/// The alternative of `Input` and of `Event` that belongs to a machine has the machine's number.
template <Machine Which>
using Alternative = std::integral_constant<std::size_t, static_cast<std::size_t>(Which)>;

/// Calls `use` with the machine's alternative and the place where its states are kept.
template <class AnyWorld, class Use>
decltype(auto) with_machine(AnyWorld& world, Machine machine, const Use& use) {
  switch (machine) {
    case Machine::registry:
      return use(Alternative<Machine::registry>{}, world.registry);
    case Machine::gate:
      return use(Alternative<Machine::gate>{}, world.gates);
    case Machine::approval:
      return use(Alternative<Machine::approval>{}, world.approvals);
    case Machine::lease:
      return use(Alternative<Machine::lease>{}, world.leases);
    case Machine::hold:
      return use(Alternative<Machine::hold>{}, world.holds);
    case Machine::exec:
      return use(Alternative<Machine::exec>{}, world.execs);
  }
  throw std::invalid_argument("a stream of an unknown machine");
}

const registry::State& state_in(const registry::State& only, const Stream& /*stream*/) {
  return only;  // NOLINT(bugprone-return-const-ref-from-parameter): it is part of the world.
}

template <class State>
const State& state_in(const ByStream<State>& states, const Stream& stream) {
  static const State initial{};
  const auto found = states.find(stream);
  return found == states.end() ? initial : found->second;
}

template <class Change>
void change_state(registry::State& only, const Stream& /*stream*/, const Change& change) {
  change(only);
}

template <class State, class Change>
void change_state(ByStream<State>& states, const Stream& stream, const Change& change) {
  const auto entry = states.try_emplace(stream).first;
  change(entry->second);
  if (!live(entry->second)) states.erase(entry);
}

/// Whether a power cut may lose the event: it neither loosens anything nor records consent.
bool is_routine(const gate::Event& event) {
  if (const auto* session = std::get_if<gate::SessionEvent>(&event)) {
    return std::holds_alternative<gate::SessionRenewed>(*session) ||
           std::holds_alternative<gate::SessionClosed>(*session);
  }
  if (const auto* grant = std::get_if<gate::GrantEvent>(&event)) {
    return std::holds_alternative<gate::GrantUsed>(*grant);
  }
  if (std::holds_alternative<gate::SecretUsed>(event)) return true;
  if (const auto* sandbox = std::get_if<gate::SandboxEvent>(&event)) {
    return std::holds_alternative<gate::SandboxClosed>(*sandbox);
  }

  const auto* work = std::get_if<gate::WorkEvent>(&event);
  return work != nullptr && !std::holds_alternative<gate::WorkBegun>(*work);
}

}  // namespace

const gate::Gate* find_gate(const World& world, const AgentName& agent) {
  const auto found = world.gates.find(gate_stream(agent));
  return found == world.gates.end() ? nullptr : &found->second;
}

const registry::Secret* find_secret(const World& world, const SecretName& name) {
  const auto found = world.registry.secrets.find(name);
  return found == world.registry.secrets.end() ? nullptr : &found->second;
}

Transition step(const World& world, const Stream& stream, const Input& input, Instant now) {
  Step current{stream, now};
  with_machine(world, stream.machine, [&](auto alternative, const auto& states) {
    step(state_in(states, stream), std::get<alternative>(input), current);
  });
  return std::move(current).finish();
}

void apply(World& world, const Stream& stream, std::span<const Event> events, Instant now) {
  if (events.empty()) return;
  with_machine(world, stream.machine, [&](auto alternative, auto& states) {
    change_state(states, stream, [&](auto& state) {
      for (const Event& event : events)
        apply(state, std::get<alternative>(event), now);
    });
  });
}

void adopt(World& world, const Stream& stream, const World& from) {
  with_machine(world, stream.machine, [&](auto /*alternative*/, auto& states) {
    with_machine(from, stream.machine, [&](auto /*alternative*/, const auto& source) {
      if constexpr (std::is_same_v<std::decay_t<decltype(states)>,
                                   std::decay_t<decltype(source)>>) {
        change_state(states, stream, [&](auto& state) { state = state_in(source, stream); });
      }
    });
  });
}

bool is_live(const World& world, const Stream& stream) {
  return with_machine(world, stream.machine, [&](auto /*alternative*/, const auto& states) {
    return live(state_in(states, stream));
  });
}

std::vector<Stream> live_streams(const World& world) {
  std::vector<Stream> streams;
  if (live(world.registry)) streams.push_back(registry_stream());

  const auto add = [&](const auto& states) {
    for (const auto& entry : states)
      streams.push_back(entry.first);
  };
  add(world.gates);
  add(world.approvals);
  add(world.leases);
  add(world.holds);
  add(world.execs);
  return streams;
}

std::optional<Instant> deadline(const World& world, const Stream& stream) {
  return with_machine(world, stream.machine, [&](auto /*alternative*/, const auto& states) {
    return deadline(state_in(states, stream));
  });
}

Input tick_input(Machine machine) {
  switch (machine) {
    case Machine::gate:
      return gate::Input{gate::Tick{}};
    case Machine::approval:
      return approval::Input{approval::Tick{}};
    case Machine::lease:
      return lease::Input{lease::Tick{}};
    case Machine::hold:
      return hold::Input{hold::Tick{}};
    case Machine::exec:
      return exec::Input{exec::Tick{}};
    case Machine::registry:
      break;
  }
  throw std::invalid_argument("this machine has no deadlines");
}

std::optional<Input> restart_input(const World& world, const Stream& stream) {
  if (stream.machine == Machine::hold) return hold::Input{hold::Abandon{}};
  if (stream.machine == Machine::exec) return exec::Input{exec::Detach{}};
  if (stream.machine == Machine::gate) {
    const gate::Gate& gate = state_in(world.gates, stream);
    if (!gate.waiters.empty() || !gate.work.empty()) return gate::Input{gate::Restart{}};
  }
  return std::nullopt;
}

bool needs_sync(const Record& record) {
  // Leases, holds and execs only follow a gate or an approval, whose record is synced before theirs
  // takes effect.
  const auto weighty = Overloaded{
      [](const registry::Event&) { return true; },
      [](const approval::Event&) { return true; },
      [](const gate::Event& event) { return !is_routine(event); },
      [](const auto&) { return false; },
  };
  for (const Event& event : record.result.events) {
    if (std::visit(weighty, event)) return true;
  }
  return false;
}

}  // namespace tipstaff
