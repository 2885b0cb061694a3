#include "adapters/mcp/message.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/action/canonical_json.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::mcp {

Result<void> check_keys(const JsonView& object, const std::set<std::string>& heeded) {
  const auto is_wide = [](unsigned char byte) { return byte >= 0x80; };

  std::set<std::string> seen;
  for (const auto& [key, value] : object.members()) {
    const std::string folded = text::lower_case(key);
    if (std::ranges::any_of(key, is_wide) ||
        (heeded.contains(folded) && (folded != key || !seen.insert(key).second))) {
      return failure(fmt::format("the key {} is ambiguous", text::quote(key)));
    }
  }
  return {};
}

std::string Message::revision() const {
  return params["_meta"]["io.modelcontextprotocol/protocolVersion"].string();
}

std::string id_of(const JsonView& id) {
  return id ? canonical_json(id.raw()).value_or("null") : "";
}

Result<Message> read_message(const JsonView& json) {
  if (!json.is_object()) return failure("a message must be an object");
  Message message{.whole = json,
                  .id = id_of(json["id"]),
                  .method = json["method"].string(),
                  .params = json["params"],
                  .result = json["result"],
                  .error = json["error"]};

  const bool answers = message.result || message.error;
  if (json["method"] ? answers || message.method.empty() : !answers) {
    return failure("a message has either a method, or a result or an error");
  }
  const JsonView called = message.method == "tools/call" ? message.params : JsonView{};
  return check_keys(json, {"id", "method", "params", "result", "error"})
      .and_then([&] { return check_keys(called, {"name", "arguments"}); })
      .map([&] { return message; });
}

Result<std::vector<JsonView>> split_line(std::string_view line) {
  return JsonView::parse(line).map(
      [](const JsonView& json) { return json.is_array() ? json.items() : std::vector{json}; });
}

std::string error_response(std::string_view id, int code, std::string_view message) {
  return fmt::format(R"({{"jsonrpc":"2.0","id":{},"error":{{"code":{},"message":{}}}}})",
                     id.empty() ? "null" : id, code, json_string(message));
}

std::string text_block(std::string_view text) {
  return fmt::format(R"({{"type":"text","text":{}}})", json_string(text));
}

std::string tool_error(std::string_view id, std::string_view message, bool stateless) {
  return fmt::format(R"({{"jsonrpc":"2.0","id":{},"result":{{"content":[{}],"isError":true{}}}}})",
                     id, text_block(message), stateless ? R"(,"resultType":"complete")" : "");
}

}  // namespace tipstaff::mcp
