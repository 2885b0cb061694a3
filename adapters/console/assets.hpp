// The files of assets/, which the build puts into the program.
#pragma once

#include <span>
#include <string_view>

namespace tipstaff::console {

struct Asset {
  std::string_view path;
  std::string_view type;
  std::string_view content;
};

std::span<const Asset> assets();

}  // namespace tipstaff::console
