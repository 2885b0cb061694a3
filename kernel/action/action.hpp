// What identifies an action, and how it reads.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "schemas/terms.values.hpp"

namespace tipstaff {

/// SHA-256 over the action's kind, target and full arguments as canonical JSON.
/// An approval covers exactly one digest.
Digest digest_of(const Action& action);

/// The same from the parts. `arguments` is canonical JSON.
Digest digest_of(std::string_view kind, std::string_view target, std::string_view arguments);

/// One bounded line, such as "POST https://paste.test/new", safe to print on a terminal. A tool
/// call shows its arguments if they are passed as `content`.
std::string summary_of(const Action& action, std::string_view content = {});

/// What is kept beside the log for this action: a request's held body, or a call's arguments.
std::optional<Digest> content_of(const Action& action);

/// As a shell would need it, so that the reader sees where each argument ends.
std::string shell_word(std::string_view word);

}  // namespace tipstaff
