// The [sandbox] table.
#pragma once

#include "kernel/policy/policy.hpp"
#include "kernel/text/toml.hpp"

namespace tipstaff::policy {

SandboxRules read_sandbox(text::Table& table);

}  // namespace tipstaff::policy
