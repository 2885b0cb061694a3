// What a request must show before anything else about it is looked at.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "adapters/console/options.hpp"
#include "adapters/console/web.hpp"

namespace tipstaff::console {

class Guard {
 public:
  Guard(std::uint16_t port, const ConsoleOptions& options);

  /// "http://127.0.0.1:PORT". Never localhost, which another user could hold on ::1.
  [[nodiscard]] const std::string& own_origin() const { return origins_.front(); }

  /// Refuses an agent's credentials, a foreign Host (DNS rebinding) and a foreign Origin (another
  /// page). Only GET and HEAD may come without an Origin.
  [[nodiscard]] Result<void> screen(const WebRequest& request) const;

  /// Whom the reverse proxy vouches for. Empty when the request does not claim to come through it.
  [[nodiscard]] Result<std::string> vouched_identity(const WebRequest& request) const;

 private:
  std::vector<std::string> origins_;
  std::optional<Voucher> voucher_;
};

}  // namespace tipstaff::console
