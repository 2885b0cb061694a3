#pragma once

#include <filesystem>
#include <memory>

#include "kernel/base/limits.hpp"
#include "kernel/base/result.hpp"
#include "kernel/policy/policy.hpp"
#include "schemas/terms.values.hpp"
#include "tools/daemon/limit_settings.hpp"

namespace tipstaff::cli {

/// Reads a policy and its `upstream_ca` files, and fails unless it compiles and each of those holds
/// certificates. All paths in the result are absolute, and keep the links that they were named
/// through. Only the certificates of a CA file are kept, never a key that is stored beside them.
Result<PolicySource> load_policy(const std::filesystem::path& path,
                                 const Limits& limits = daemon::limits_here());

/// The same, compiled.
Result<std::shared_ptr<const policy::Policy>> compile_policy_file(
    const std::filesystem::path& path);

}  // namespace tipstaff::cli
