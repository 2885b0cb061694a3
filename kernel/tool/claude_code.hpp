// What Tipstaff knows about Claude Code's tools. A policy adds to this and cannot take from it.
#pragma once

#include <string_view>

#include "kernel/text/json_view.hpp"
#include "schemas/terms.values.hpp"

namespace tipstaff::tool {

Traits claude_code_traits(std::string_view tool, const text::JsonView& input);

/// Whether a prompt names a file with "@", which is then read without a call of any tool.
bool attaches_file(std::string_view prompt);

}  // namespace tipstaff::tool
