// JSON-RPC as MCP uses it.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/text/json_view.hpp"

namespace tipstaff::mcp {

using text::JsonView;

/// A view of one message, whose text must outlive it.
struct Message {
  JsonView whole;
  /// As canonical JSON. Empty for a notification.
  std::string id;
  /// Empty for a response.
  std::string method;
  JsonView params;
  JsonView result;
  JsonView error;

  [[nodiscard]] bool is_request() const { return !method.empty() && !id.empty(); }
  [[nodiscard]] bool is_response() const { return method.empty(); }

  /// What a request of the stateless generation names as its revision. Empty for an earlier one.
  [[nodiscard]] std::string revision() const;
};

/// Refuses an object in which another key could be taken for a `heeded` one. Parsers differ on
/// which of two equal keys counts, and Go's matches a key in any letter case.
Result<void> check_keys(const JsonView& object, const std::set<std::string>& heeded);

/// Refuses a message that the other side might read in another way than this one does.
Result<Message> read_message(const JsonView& json);

/// The line's one message, or those of its batch.
Result<std::vector<JsonView>> split_line(std::string_view line);

/// An id as `Message` has it.
std::string id_of(const JsonView& id);

constexpr int parse_error = -32700;
constexpr int invalid_request = -32600;
constexpr int internal_error = -32603;

std::string error_response(std::string_view id, int code, std::string_view message);
std::string text_block(std::string_view text);

/// A call's result that tells the model why the tool did not run.
std::string tool_error(std::string_view id, std::string_view message, bool stateless);

}  // namespace tipstaff::mcp
