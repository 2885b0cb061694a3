// Makes a streamable HTTP server look like one on stdio. It runs in a sandbox, as any server does,
// so its requests are judged like any others and it holds only placeholders.
#pragma once

#include <string>
#include <vector>

#include "kernel/base/result.hpp"

namespace tipstaff::mcp {

/// Relays this process's standard streams until its input has ended and every request is answered.
/// Each of `headers` is "Name: value".
Result<void> relay_to(const std::string& url, const std::vector<std::string>& headers);

}  // namespace tipstaff::mcp
