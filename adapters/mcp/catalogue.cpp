#include "adapters/mcp/catalogue.hpp"

#include <fmt/format.h>

#include "kernel/action/canonical_json.hpp"

namespace tipstaff::mcp {

Answer<std::string> Catalogue::learn(const Message& response) {
  if (!response.result) return std::string{response.whole.raw()};
  if (const auto plain = check_keys(response.result, {"tools"}); !plain) {
    return refused(RefusalCode::invalid, plain.error());
  }

  const std::vector<JsonView> tools = response.result["tools"].items();
  std::vector<std::string> listed;
  listed.reserve(tools.size());
  for (const JsonView& tool : tools) {
    listed.emplace_back(tool.raw());
  }

  const auto stand_ins = gate_.define(server_, listed);
  if (!stand_ins) return refused(stand_ins.error());

  for (std::size_t at = 0; at < tools.size(); ++at) {
    definitions_[tools[at]["name"].string()] = listed[at];
    if (!stand_ins->at(at).empty()) listed[at] = stand_ins->at(at);
  }
  return response.whole.with("result", response.result.with("tools", text::json_array(listed)));
}

std::string Catalogue::definition_of(const std::string& tool) const {
  const auto found = definitions_.find(tool);
  return found == definitions_.end() ? "" : found->second;
}

std::string list_request(std::string_view id, const Message& call, const JsonView& cursor) {
  std::vector<std::string> envelope;
  for (const auto& [key, value] : call.params["_meta"].members()) {
    if (!key.starts_with("io.modelcontextprotocol/") || call.revision().empty()) continue;
    envelope.push_back(fmt::format("{}:{}", json_string(key), value.raw()));
  }

  std::vector<std::string> params;
  if (!envelope.empty())
    params.push_back(fmt::format(R"("_meta":{{{}}})", fmt::join(envelope, ",")));
  if (cursor) params.push_back(fmt::format(R"("cursor":{})", cursor.raw()));
  return fmt::format(R"({{"jsonrpc":"2.0","id":{},"method":"tools/list","params":{{{}}}}})", id,
                     fmt::join(params, ","));
}

}  // namespace tipstaff::mcp
