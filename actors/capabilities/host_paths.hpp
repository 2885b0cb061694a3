#pragma once

#include <span>
#include <string>
#include <string_view>

#include "actors/ports/sandboxes.hpp"

namespace tipstaff::capabilities {

/// Puts each folder's path inside in the place of its host's path, wherever that begins a path in
/// the text: `--out=/host/project/a` becomes `--out=/workspace/a`, and `/host/project2` stays.
std::string translate_host_paths(std::string_view text,
                                 std::span<const actors::SharedFolder> folders);

}  // namespace tipstaff::capabilities
