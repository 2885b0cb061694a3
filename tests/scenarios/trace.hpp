#pragma once

#include <set>
#include <string>
#include <vector>

#include "schemas/log.values.hpp"

namespace tipstaff::test {

/// A line for each record that did anything: its stream, its events, and its outward effects.
std::string trace(const std::vector<Record>& records);

/// The kinds of input and event in a record, such as "input gate.judge".
std::set<std::string> kinds_in(const Record& record);

/// Every kind of input and event that the schemas declare.
std::set<std::string> all_kinds();

}  // namespace tipstaff::test
