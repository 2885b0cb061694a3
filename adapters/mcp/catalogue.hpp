// The tools that a server lists now, each of which the gate has seen.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "actors/ports/tool_gate.hpp"
#include "adapters/mcp/message.hpp"

namespace tipstaff::mcp {

class Catalogue {
 public:
  Catalogue(actors::ToolGate& gate, std::string server) : gate_{gate}, server_{std::move(server)} {}

  /// Takes a response to tools/list, and gives the one for the client: with the gate's stand-in for
  /// each tool that has one.
  Answer<std::string> learn(const Message& response);

  /// Empty for a tool that has not been listed since the last change.
  [[nodiscard]] std::string definition_of(const std::string& tool) const;

  void forget() { definitions_.clear(); }

 private:
  actors::ToolGate& gate_;
  std::string server_;
  std::map<std::string, std::string> definitions_;
};

/// A request for a page of tools, in the same generation of the protocol as `call`.
std::string list_request(std::string_view id, const Message& call, const JsonView& cursor);

}  // namespace tipstaff::mcp
