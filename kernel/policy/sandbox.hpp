// The [sandbox] table.
#pragma once

#include "kernel/policy/policy.hpp"
#include "kernel/text/toml.hpp"

namespace tipstaff::policy {

Result<std::string> parse_sandbox_path(std::string_view text);

SandboxRules read_sandbox(text::Table& table);

}  // namespace tipstaff::policy
