// Why a host refuses namespaces, and what its owner can do about it.
#pragma once

#include <string>

#include "adapters/sandbox/place.hpp"

namespace tipstaff::sandbox {

/// The kernel's settings that bear on unprivileged namespaces.
struct NamespaceSettings {
  bool restricted_by_apparmor = false;
  bool switched_off = false;
  /// The name of a `user.max_*_namespaces` setting that is zero.
  std::string zero_limit;
};

NamespaceSettings read_namespace_settings();

/// The cause and the fix. `init` is the program that makes the namespaces.
std::string explain_blocked_namespaces(const NamespaceSettings& settings, const Path& init);

}  // namespace tipstaff::sandbox
