// From what a harness sent to the tool call that is judged.
#pragma once

#include <string>
#include <string_view>

#include "kernel/base/limits.hpp"
#include "schemas/terms.values.hpp"

namespace tipstaff::tool {

struct Described {
  /// A ToolCall, or Malformed with the cause, so that the attempt is recorded either way.
  Action action;
  /// The canonical JSON, to be kept beside the log before the call is judged. Empty if malformed.
  std::string arguments;
};

/// Empty `arguments` stand for "{}".
Described describe_call(std::string_view name, std::string_view arguments,
                        const Traits& traits = {}, std::string_view note = {},
                        const Limits& limits = {});

}  // namespace tipstaff::tool
