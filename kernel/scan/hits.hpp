// What the scanners find, as the gate takes it: the first match of each rule.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "schemas/terms.values.hpp"

namespace tipstaff::scan {

/// For content on its way to the model.
std::vector<ScanHit> inbound_hits(std::string_view text);

/// For a reply. `marks` are those of placeholders, which look like secrets and are none.
std::vector<ScanHit> outbound_hits(std::string text, std::span<const std::string> marks = {});

}  // namespace tipstaff::scan
