// The addresses of the state machines.
#pragma once

#include <map>
#include <string>
#include <tuple>

#include "schemas/log.values.hpp"

namespace tipstaff {

struct StreamOrder {
  bool operator()(const Stream& left, const Stream& right) const {
    return std::tie(left.machine, left.agent, left.id) <
           std::tie(right.machine, right.agent, right.id);
  }
};

template <class Value>
using ByStream = std::map<Stream, Value, StreamOrder>;

inline Stream registry_stream() {
  return {.machine = Machine::registry};
}

inline Stream gate_stream(const AgentName& agent) {
  return {.machine = Machine::gate, .agent = agent};
}

inline Stream approval_stream(const AgentName& agent, const ApprovalId& id) {
  return {.machine = Machine::approval, .agent = agent, .id = id.text};
}

inline Stream lease_stream(const AgentName& agent, const LeaseId& id) {
  return {.machine = Machine::lease, .agent = agent, .id = id.text};
}

inline Stream hold_stream(const AgentName& agent, const AttemptId& id) {
  return {.machine = Machine::hold, .agent = agent, .id = id.text};
}

inline Stream exec_stream(const AgentName& agent, const AttemptId& id) {
  return {.machine = Machine::exec, .agent = agent, .id = id.text};
}

/// "registry", "gate/AGENT" or "approval/AGENT/ID".
inline std::string to_string(const Stream& stream) {
  std::string text{name_of(stream.machine)};
  if (!stream.agent.text.empty()) text += "/" + stream.agent.text;
  if (!stream.id.empty()) text += "/" + stream.id;
  return text;
}

}  // namespace tipstaff
