// The file tools. schemas/files.capnp specifies them.
#pragma once

#include "adapters/sandbox/files/tool_root.hpp"

namespace tipstaff::sandbox {

// tools.cpp
Answer<files::Outcome> use_tool(ToolRoot& root, const files::Read& request);
Answer<files::Outcome> use_tool(ToolRoot& root, const files::Write& request);
Answer<files::Outcome> use_tool(ToolRoot& root, const files::Edit& request);
Answer<files::Outcome> use_tool(ToolRoot& root, const files::ListFolder& request);

/// Refuses a file of more than `limit` bytes.
Answer<std::string> whole_file(ToolRoot& root, const Found& file, std::size_t limit);

// grep.cpp
Answer<files::Outcome> use_tool(ToolRoot& root, const files::Grep& request);

// archive.cpp
Answer<files::Outcome> use_tool(ToolRoot& root, const files::Pack& request);
Answer<files::Outcome> use_tool(ToolRoot& root, const files::Unpack& request);

}  // namespace tipstaff::sandbox
