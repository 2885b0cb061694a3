// What a server says about its tools, and what the gate makes of that.
#pragma once

#include <string>
#include <string_view>

#include "kernel/base/limits.hpp"
#include "kernel/base/result.hpp"
#include "kernel/text/json_view.hpp"
#include "schemas/terms.values.hpp"

namespace tipstaff::tool {

/// One entry of an MCP server's list of tools.
struct Definition {
  /// Safe to print.
  std::string name;
  /// Canonical JSON, to be kept beside the log.
  std::string text;
  Digest digest;
  /// From its annotations. They are the server's own word, so they only ever tighten.
  Traits traits;
};

Result<Definition> read_definition(std::string_view json, const Limits& limits = {});

/// A bounded, printable name. Distinct servers get distinct ones.
std::string server_label(std::string_view server);

/// Makes the call one of that server's, so that its digest binds the server and the definition.
/// `definition` is null for a tool that the server does not list.
void bind_to_server(ToolCall& call, std::string_view server, const Definition* definition);

/// What the model sees of a changed tool whose pinned definition has been erased.
std::string withheld_definition(std::string_view name);

/// What the model sees of a definition that the gate has flagged or blocked.
std::string scanned_definition(const text::JsonView& definition, const Scan& scan);

}  // namespace tipstaff::tool
