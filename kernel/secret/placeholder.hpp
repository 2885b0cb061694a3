// What an agent holds in the place of a secret.
//
// A placeholder is the binding's prefix and a mark. Only the mark is searched for, so one that was
// handed out before its secret was set, or under an earlier prefix, keeps working.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/base/limits.hpp"
#include "kernel/base/result.hpp"
#include "schemas/registry.values.hpp"

namespace tipstaff::secret {

constexpr std::size_t longest_value = 16 * kibibyte;

/// 36 letters and digits, which tell nothing of the key and cannot be guessed without it.
std::string mark_for(std::string_view key, const SecretName& name);

/// As it is handed out now. `secret` is null while it is not set.
std::string placeholder_of(const registry::Secret* secret, std::string_view mark);

/// All that may have been handed out, the longest first.
std::vector<std::string> placeholders_of(const registry::Secret& secret, std::string_view mark);

/// With `value` for each of the placeholders, which all end in one mark. One that follows an
/// unfinished escape stays: the origin would decode the value's start as the rest of that escape,
/// and could echo the remainder unrecognised.
std::string swapped(std::string_view text, const std::vector<std::string>& placeholders,
                    std::string_view value);

bool fits_a_header(std::string_view value);

/// Why the value cannot be a secret with this binding. It never repeats the value.
Result<void> check_value(std::string_view value, const SecretBinding& binding);

}  // namespace tipstaff::secret
