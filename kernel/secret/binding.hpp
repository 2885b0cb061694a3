// Where a secret may go. Nothing here sees a value.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "kernel/base/result.hpp"
#include "schemas/terms.values.hpp"

namespace tipstaff::secret {

/// The name of an environment variable. A bad one is not repeated, since it may be the value.
Result<SecretName> parse_name(std::string_view text);

/// "api.example.com" or "*.example.com", with an optional port.
Result<BoundHost> parse_bound_host(std::string_view text);

/// "header:NAME", "query:KEY" or "body".
Result<SecretPlace> parse_place(std::string_view text);

Result<std::string> parse_prefix(std::string_view text);

/// Each as its parser takes it.
std::string to_string(const BoundHost& bound);
std::string to_string(const SecretPlace& place);

/// Whether it is Authorization or a usual header for an API key, which no binding has to name.
bool is_usual(const SecretPlace& place);

/// Whether the host may have been sent the secret, on whatever port.
bool names_host(const SecretBinding& binding, const Host& host);

/// Why the use is not allowed even to a session that was given the secret. Empty when it is, and
/// for a missing secret that a person could be asked for.
std::optional<std::string_view> reason_to_withhold(const SecretUse& use);

/// The narrowest binding that allows the use.
SecretBinding binding_for(const SecretUse& use);

/// What a person types to set a missing secret with that binding.
std::string command_to_set(const SecretUse& use);

}  // namespace tipstaff::secret
