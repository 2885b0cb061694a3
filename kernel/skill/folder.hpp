// A skill's folder, as it was read.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "kernel/base/limits.hpp"
#include "schemas/scalars.hpp"

namespace tipstaff::skill {

constexpr std::string_view main_file = "SKILL.md";

struct File {
  /// Within the folder.
  std::string path;
  /// For a symbolic link, its target.
  std::string content;
  bool link = false;
};

/// Whether it is SKILL.md, in any letter case.
bool is_main_file(std::string_view path);

/// Of every path and content, whatever their order.
Digest content_hash(std::span<const File> files);

/// Takes the first line off `text`. It ends at LF, CRLF or CR.
std::string_view take_line(std::string_view& text);

}  // namespace tipstaff::skill
