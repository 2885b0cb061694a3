// What a model can read of a tool's output.
#pragma once

#include <string>

#include "kernel/text/json_view.hpp"

namespace tipstaff::tool {

/// Its distinct strings, one after another, without encoded images, sounds and files.
std::string readable_text(const text::JsonView& output);

/// Output of the same shape, with `notice` for the first string that could hold a sentence and
/// nothing for the others.
std::string blanked(const text::JsonView& output, std::string notice);

}  // namespace tipstaff::tool
