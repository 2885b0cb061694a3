// A scan in words, for the model or the user that gets the text, or would have.
#pragma once

#include <string>

#include "schemas/terms.values.hpp"

namespace tipstaff::content {

/// Such as "a secret (aws-key, line 3)". Safe to print.
std::string describe_hits(const Scan& scan);

/// Each is empty for a scan that passes.
std::string inbound_notice(const Scan& scan);
std::string outbound_notice(const Scan& scan);

}  // namespace tipstaff::content
