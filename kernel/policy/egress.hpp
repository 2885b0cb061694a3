// What a policy says about traffic. The gate and `policy explain` both ask here.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/policy/policy.hpp"

namespace tipstaff::policy {

/// A verdict's detail when it is not an allow, and a rule might or might not have applied.
constexpr std::string_view ambiguous_request = "ambiguous";
constexpr std::string_view uninspected_connection = "uninspected";

/// Allow, deny or ask, from the rules and taint alone. It fills in outcome, reason, asked, rule,
/// taint and detail; questions and approvals are the gate's business.
///
/// Where origins could read a path or method in several ways, and for a connection, which could
/// carry any request, the verdict is the strictest of all that may apply. The rule of a default
/// verdict is the line that sets `network.default`, if there is one.
///
/// A host whose addresses are known without DNS (a literal, or an entry of [network.hosts]) is
/// denied here when none of them may be dialled, so that nobody is asked in vain.
Verdict assess(const Policy& policy, const Request& request, const std::optional<Taint>& taint);
Verdict assess(const Policy& policy, const Connection& connection,
               const std::optional<Taint>& taint);

/// False when the first rule for this host and port says `inspect = false`.
bool inspects(const Policy& policy, const Host& host, std::uint16_t port);

/// The addresses of a literal or of an entry of [network.hosts]. Empty when DNS must be asked.
std::vector<std::string> fixed_addresses(const Policy& policy, const Host& host);

/// Those of `addresses` that may be dialled, in order, or the denial when there is none.
/// `own_ports` are the daemon's loopback listeners, which no exception opens.
tl::expected<std::vector<std::string>, Verdict> vet(const Policy& policy,
                                                    std::span<const std::string> addresses,
                                                    std::uint16_t port,
                                                    std::span<const std::uint16_t> own_ports);

}  // namespace tipstaff::policy
