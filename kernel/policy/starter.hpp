// The first policy for a machine.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/base/result.hpp"

namespace tipstaff::policy {

struct PackageSource {
  std::string tool;
  /// As configured, so it may hold credentials.
  std::string url;
  /// The environment variable that tells the tool about it. Empty for the tool's own default.
  std::string variable;
};

struct Provider {
  std::string_view name;
  /// The agent that uses it unless told otherwise, if there is one.
  std::string_view agent;
  std::string_view url;
  std::string_view url_variable;
  std::string_view key_variable;
};

/// By its own name or its agent's.
Result<Provider> find_provider(std::string_view name);

struct ChosenProvider {
  Provider provider;
  /// The value of its `url_variable` on this machine.
  std::optional<std::string> url;
};

/// A commented policy that allows downloads from the sources and calls to the providers, and asks
/// about all else. No user name, password, query or token-like path of any URL is in it.
std::string starter_policy(std::span<const PackageSource> sources,
                           std::span<const ChosenProvider> providers);

}  // namespace tipstaff::policy
