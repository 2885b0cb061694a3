#pragma once

#include "kernel/base/result.hpp"

namespace tipstaff::cli {

/// `tipstaff watch`: shows each question as it comes and, on a terminal, takes the answer.
Result<int> watch_questions();

}  // namespace tipstaff::cli
