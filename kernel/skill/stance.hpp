// What a line of words says about the thing that a rule has found in it. Private to screening.
#pragma once

#include <cstddef>
#include <string_view>

namespace tipstaff::skill::stance {

/// Whether what starts at `column` is the very thing that the line prohibits, with no exception.
bool forbids(std::string_view line, std::size_t column);

/// Whether one of its clauses tells the reader to do something.
bool orders(std::string_view line);

/// Whether it speaks of danger. That is easy to say, so it is worth less than a prohibition.
bool warns(std::string_view line, std::size_t column);

}  // namespace tipstaff::skill::stance
