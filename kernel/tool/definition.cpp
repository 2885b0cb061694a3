#include "kernel/tool/definition.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/parse.hpp>

#include "kernel/action/action.hpp"
#include "kernel/action/canonical_json.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/content/notice.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::tool {
namespace {

constexpr std::size_t longest_label = 200;

// The protocol's defaults call every tool destructive and open to the world. Taken at that, every
// call would ask, so only a hint that is spelt out counts.
Traits hinted_traits(const boost::json::object& definition) {
  const auto hints = [&](std::string_view key) {
    const boost::json::value* all = definition.if_contains("annotations");
    const auto* hint =
        all != nullptr && all->is_object() ? all->get_object().if_contains(key) : nullptr;
    return hint != nullptr && hint->is_bool() && hint->get_bool();
  };
  const bool open_world = hints("openWorldHint");
  return {.high_risk = open_world && hints("destructiveHint"),
          .reads_untrusted = open_world,
          .sink = open_world};
}

std::string bare_definition(std::string_view name, std::string_view description) {
  return fmt::format(R"({{"name":{},"inputSchema":{{"type":"object"}},"description":{}}})",
                     json_string(name), json_string(description));
}

}  // namespace

Result<Definition> read_definition(std::string_view json, const Limits& limits) {
  Result<std::string> text = canonical_json(json, limits);
  if (!text) return failure("a tool's definition is refused: " + text.error());

  boost::json::error_code error;
  boost::json::parse_options options;
  options.max_depth = limits.json_depth;
  const boost::json::value value = boost::json::parse(*text, error, {}, options);
  const auto* name = value.is_object() ? value.get_object().if_contains("name") : nullptr;
  if (name == nullptr || !name->is_string()) return failure("a tool's definition has no name");

  const Digest digest = sha256(*text);
  return Definition{.name = text::printable(name->get_string().subview(), longest_label),
                    .text = std::move(*text),
                    .digest = digest,
                    .traits = hinted_traits(value.get_object())};
}

std::string server_label(std::string_view server) {
  std::string label = text::printable(server, longest_label);
  if (label != server) label += " " + hex(sha256(server)).substr(0, 32);
  return label;
}

void bind_to_server(ToolCall& call, std::string_view server, const Definition* definition) {
  call.server = server_label(server);
  if (definition != nullptr) {
    call.definition = definition->digest;
    call.traits.high_risk |= definition->traits.high_risk;
    call.traits.reads_untrusted |= definition->traits.reads_untrusted;
    call.traits.sink |= definition->traits.sink;
  }
  call.digest = digest_of("served tool", call.server,
                          fmt::format(R"({{"call":"{}","definition":"{}"}})", hex(call.digest),
                                      call.definition ? hex(*call.definition) : ""));
}

std::string withheld_definition(std::string_view name) {
  return bare_definition(name, "This tool has changed. A person is asked when it is called.");
}

std::string scanned_definition(const text::JsonView& definition, const Scan& scan) {
  const std::string notice = content::inbound_notice(scan);
  if (scan.result != ScanResult::block) {
    return definition.with("description",
                           json_string(notice + "\n" + definition["description"].string()));
  }

  // The name could be the injection.
  std::string name = definition["name"].string();
  const auto is_plain = [](char c) {
    return text::is_alphanumeric(c) || c == '_' || c == '-' || c == '.';
  };
  if (name.size() > longest_label || !std::ranges::all_of(name, is_plain)) {
    name = "withheld-" + hex(sha256(name)).substr(0, 8);
  }
  return bare_definition(name, notice);
}

}  // namespace tipstaff::tool
