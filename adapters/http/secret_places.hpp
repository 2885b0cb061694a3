// The places of a request that can hold a placeholder, and how a value is written in each.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "adapters/http/message.hpp"
#include "kernel/secret/replacer.hpp"
#include "schemas/terms.values.hpp"

namespace tipstaff::http {

/// The headers and query keys that hold the mark, each once.
std::vector<SecretPlace> places_with(const RequestHead& head, std::string_view mark);

/// Writes the value for each placeholder in that header or query key. Basic credentials that it
/// encodes anew are added to `rewritten`, with what they were.
void swap_in(RequestHead& head, const SecretPlace& place,
             const std::vector<std::string>& placeholders, std::string_view value,
             std::vector<secret::Substitution>& rewritten);

/// The value as the body's Content-Type needs it.
std::string value_for_body(const RequestHead& head, std::string_view value);

}  // namespace tipstaff::http
