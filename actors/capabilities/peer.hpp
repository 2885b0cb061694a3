#pragma once

#include <cstdint>

namespace tipstaff::capabilities {

/// Who is at the other end of a connection, as far as the operating system vouches for it.
enum class Peer : std::uint8_t {
  other,
  /// The daemon's own user, outside any sandbox.
  owner,
  sandbox,
};

}  // namespace tipstaff::capabilities
