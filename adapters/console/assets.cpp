#include "adapters/console/assets.hpp"

#include <array>

namespace tipstaff::console {

std::span<const Asset> assets() {
  static constexpr auto all = std::to_array<Asset>({
#include "adapters/console/assets.inc"
  });
  return all;
}

}  // namespace tipstaff::console
