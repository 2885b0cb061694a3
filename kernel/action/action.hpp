// What identifies an action, and how it reads.
#pragma once

#include <string>

#include "schemas/terms.values.hpp"

namespace tipstaff {

/// SHA-256 over the action's kind, target and full arguments as canonical JSON.
/// An approval covers exactly one digest.
Digest digest_of(const Action& action);

/// One bounded line, such as "POST https://paste.test/new", safe to print on a terminal.
std::string summary_of(const Action& action);

}  // namespace tipstaff
