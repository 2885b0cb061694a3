#pragma once

#include <string>

#include "tests/scenarios/stage.hpp"

namespace tipstaff::test {

/// Carries out one command of a scenario. README.md in this folder lists them.
void run_command(Stage& stage, const std::string& line, const std::string& block);

}  // namespace tipstaff::test
