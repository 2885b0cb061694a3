#pragma once

#include <string>
#include <string_view>

#include "kernel/base/result.hpp"

namespace tipstaff::cli {

constexpr std::string_view not_in_arguments =
    "give the value on standard input: other users can see a command's arguments";

/// Asks for it unseen on a terminal. Otherwise it is standard input, without the one line ending
/// that `echo` and editors add.
Result<std::string> read_secret_value(const std::string& prompt);

}  // namespace tipstaff::cli
