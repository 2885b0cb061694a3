// Tool definitions, pinned at first sight. Only a person's approval of a call moves a pin.
#include <fmt/core.h>

#include <set>

#include "kernel/gate/parts.hpp"

namespace tipstaff::gate {
namespace {

constexpr std::size_t most_pins = 20'000;

/// Neither part can hold a line break.
std::string pin_id(const std::string& server, const std::string& tool) {
  return server + "\n" + tool;
}

}  // namespace

std::optional<Digest> pinned_definition(const Gate& gate, const std::string& server,
                                        const std::string& tool) {
  const auto pin = gate.pins.find(pin_id(server, tool));
  if (pin == gate.pins.end()) return std::nullopt;
  return pin->second.definition;
}

bool has_changed(const Gate& gate, const ToolCall& call) {
  const std::optional<Digest> pinned = pinned_definition(gate, call.server, call.name);
  return pinned && pinned != call.definition;
}

void pin_allowed(const Gate& gate, const ToolCall& call, Step& step) {
  const std::optional<Digest> pinned = pinned_definition(gate, call.server, call.name);
  if (pinned && call.definition && pinned != call.definition) {
    step.record(ToolPinned{call.server, call.name, *call.definition});
  }
}

void on(const Gate& gate, const Define& input, Step& step) {
  if (require_session(gate, input.session, step) == nullptr) return;

  std::set<std::string> names;
  std::vector<ToolPinned> unseen;
  for (const auto& [name, definition] : input.tools) {
    if (pinned_definition(gate, input.server, name) || !names.insert(name).second) continue;
    unseen.push_back({input.server, name, definition});
  }
  if (gate.pins.size() + unseen.size() > most_pins) {
    return step.refuse(RefusalCode::over_limit,
                       fmt::format("an agent has at most {} pinned tools", most_pins));
  }
  for (const ToolPinned& pinned : unseen) {
    step.record(pinned);
  }
}

void apply(Gate& gate, const ToolPinned& event, Instant /*now*/) {
  const std::string id = pin_id(event.server, event.tool);
  gate.pins[id] = {id, event.definition};
}

}  // namespace tipstaff::gate
