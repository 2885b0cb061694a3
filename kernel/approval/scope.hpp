// How far an answer can reach.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/base/result.hpp"
#include "schemas/terms.values.hpp"

namespace tipstaff::approval {

/// The scopes with which this question can be approved, in the order in which to offer them.
std::vector<Scope> scopes_for(const Question& question);

/// What a grant for this action would open. Empty for an action that no grant can cover.
std::optional<Access> access_for(const Action& action);

/// "once", "task", "session", "1h" or "1d".
std::string_view word_for(Scope scope);
Result<Scope> parse_scope(std::string_view word);

/// Such as "reading api.test:443" or "the tool deploy". Safe to print.
std::string describe(const Access& access);

}  // namespace tipstaff::approval
