#include "adapters/mcp/results.hpp"

#include <fmt/core.h>

#include "kernel/action/canonical_json.hpp"
#include "kernel/text/time.hpp"
#include "kernel/tool/output.hpp"

namespace tipstaff::mcp {
namespace {

bool is_from_tool(const Asked& asked) {
  return asked.method == "tools/call" || asked.method == "tasks/result";
}

std::string withheld(const Asked& asked, const Message& response, const std::string& why) {
  if (is_from_tool(asked)) return tool_error(response.id, why, asked.stateless);
  return error_response(response.id, internal_error, why);
}

std::string with_blocks(const JsonView& result, const api::Content& content, bool wrap) {
  std::vector<std::string> blocks;
  // The wrapped text starts with the notice.
  const std::string& first = wrap ? content.text : content.notice;
  if (!first.empty()) blocks.push_back(text_block(first));
  for (const JsonView& block : result["content"].items()) {
    if (!wrap || block["type"].string() != "text") blocks.emplace_back(block.raw());
  }
  return result.with("content", text::json_array(blocks));
}

std::string tagged(const JsonView& result, const api::Content& content, bool wrap) {
  const std::string tag =
      fmt::format(R"({{"trust":"external","source":{},"time":"{}"}})",
                  json_string(content.tag.source), text::format_instant(content.tag.time));
  const std::string changed =
      result["content"].is_array() ? with_blocks(result, content, wrap) : std::string{result.raw()};
  return JsonView::parse(changed).value().with("_meta", result["_meta"].with("tipstaff/tag", tag));
}

}  // namespace

Asked asked_by(const Message& request) {
  Asked asked{.method = request.method, .stateless = !request.revision().empty()};
  for (const char* key : {"taskId", "uri", "name"}) {
    if (request.params[key].is_string()) asked.subject = request.params[key].string();
  }
  return asked;
}

bool brings_content(const Asked& asked) {
  return is_from_tool(asked) || asked.method == "resources/read" || asked.method == "prompts/get" ||
         asked.method == "tasks/get";
}

std::string admit(actors::ToolGate& gate, const Asked& asked, const Message& response, bool wrap) {
  // The tag is Tipstaff's to write, and the rest of `_meta` is not for the model.
  const std::string result = response.result && !response.result.is_object()
                                 ? std::string{response.result.raw()}
                                 : response.result.with("_meta", "null");
  const std::string shown =
      fmt::format("[{},{}]", result, response.error ? response.error.raw() : "null");
  const auto content =
      gate.report("mcp:" + asked.subject, tool::readable_text(JsonView::parse(shown).value()));
  if (!content) {
    return withheld(
        asked, response,
        "tipstaff: the server answered, but its answer is withheld: " + content.error().message);
  }
  if (content->scan.result == ScanResult::block) return withheld(asked, response, content->notice);

  if (!is_from_tool(asked) || !response.result.is_object())
    return std::string{response.whole.raw()};
  return response.whole.with("result", tagged(response.result, *content, wrap));
}

}  // namespace tipstaff::mcp
