#include "adapters/mcp/http_headers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "adapters/mcp/results.hpp"
#include "kernel/base/base64.hpp"
#include "kernel/text/ascii.hpp"

namespace tipstaff::mcp {
namespace {

std::string header(std::string_view name, std::string_view value) {
  const auto is_plain = [](unsigned char byte) { return byte >= 0x20 && byte < 0x7F; };
  const bool plain = !value.empty() && std::ranges::all_of(value, is_plain) &&
                     !value.starts_with(' ') && !value.ends_with(' ') &&
                     !(value.starts_with("=?base64?") && value.ends_with("?="));
  if (plain) return fmt::format("{}: {}", name, value);
  return fmt::format("{}: =?base64?{}?=", name, base64(value));
}

/// A schema marks with "x-mcp-header" the arguments that are repeated in headers.
void mirror_arguments(const JsonView& schema, const JsonView& value,
                      std::vector<std::string>& headers) {
  if (!value || value.raw() == "null" || value.is_array()) return;
  for (const auto& [key, property] : schema["properties"].members()) {
    mirror_arguments(property, value[key], headers);
  }

  const auto fits = [](char c) {
    return text::is_alphanumeric(c) || text::has_any_of({&c, 1}, "!#$%&'*+-.^_`|~");
  };
  const std::string name = schema["x-mcp-header"].string();
  if (name.empty() || value.is_object() || !std::ranges::all_of(name, fits)) return;
  headers.push_back(
      header("Mcp-Param-" + name, value.is_string() ? value.string() : std::string{value.raw()}));
}

}  // namespace

std::vector<std::string> HttpHeaders::of(const Message& message) const {
  const std::string revision = message.revision();
  if (revision.empty()) return of_session();

  std::vector headers{header("MCP-Protocol-Version", revision),
                      header("Mcp-Method", message.method)};
  const std::string subject = asked_by(message).subject;
  if (!subject.empty()) headers.push_back(header("Mcp-Name", subject));

  const auto schema = schemas_.find(subject);
  if (message.method == "tools/call" && schema != schemas_.end()) {
    mirror_arguments(JsonView::parse(schema->second).value_or(JsonView{}),
                     message.params["arguments"], headers);
  }
  return headers;
}

std::vector<std::string> HttpHeaders::of_session() const {
  std::vector<std::string> headers;
  if (!session.empty()) headers.push_back(header("Mcp-Session-Id", session));
  if (!revision_.empty()) headers.push_back(header("MCP-Protocol-Version", revision_));
  return headers;
}

void HttpHeaders::learn(const std::string& method, const JsonView& result) {
  if (method == "initialize") revision_ = result["protocolVersion"].string();
  if (method != "tools/list") return;
  for (const JsonView& tool : result["tools"].items()) {
    schemas_[tool["name"].string()] = tool["inputSchema"].raw();
  }
}

}  // namespace tipstaff::mcp
