// All the state machines behind one interface. Actors, recovery, replay and tests use only this.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "kernel/gate/state.hpp"
#include "kernel/machine/stream.hpp"

namespace tipstaff {

/// Raised whenever `step` could give another result for an input that is already recorded.
constexpr std::uint32_t rules_version = 1;

/// The state of every live stream. A stream that has finished is absent.
struct World {
  registry::State registry;
  ByStream<gate::Gate> gates;
  ByStream<approval::State> approvals;
  ByStream<lease::State> leases;
  ByStream<hold::State> holds;
  ByStream<exec::State> execs;
};

/// Null for an agent that has done nothing yet.
const gate::Gate* find_gate(const World& world, const AgentName& agent);

/// Null while it is not set.
const registry::Secret* find_secret(const World& world, const SecretName& name);

/// Decides. It reads the state of that one stream and no other.
Transition step(const World& world, const Stream& stream, const Input& input, Instant now);

/// Changes the state of that one stream.
void apply(World& world, const Stream& stream, std::span<const Event> events, Instant now);

/// Replaces the state of that one stream with what it is in `from`.
void adopt(World& world, const Stream& stream, const World& from);

bool is_live(const World& world, const Stream& stream);
std::vector<Stream> live_streams(const World& world);

/// When the stream next needs its `tick_input`.
std::optional<Instant> deadline(const World& world, const Stream& stream);
Input tick_input(Machine machine);

/// What the stream must be told after a restart, if anything.
std::optional<Input> restart_input(const World& world, const Stream& stream);

/// Whether the record's effects wait for fsync, rather than for the write alone.
bool needs_sync(const Record& record);

}  // namespace tipstaff
