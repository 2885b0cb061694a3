// Runs the scanners, whose findings the gate then judges.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "actors/capabilities/bearer.hpp"

namespace tipstaff::capabilities {

struct InboundFindings {
  std::vector<ScanHit> hits;
  /// Empty while the injection screen is off.
  std::optional<gate::Opinion> opinion;
};

void scan_inbound(Services& services, const AgentName& agent,
                  const std::shared_ptr<const std::string>& text, Then<InboundFindings> then);

/// Has the gate judge what the scanners find in a reply, and withholds one that it blocks.
void scan_reply(const Bearer& bearer, const AgentName& agent, const SessionId& session,
                std::string reply, Then<api::Screened> then);

/// From the gate's reply to `Receive` or `Screen`.
Scan scan_in(const Reply& reply);

}  // namespace tipstaff::capabilities
