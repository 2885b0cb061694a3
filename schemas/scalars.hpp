// The leaf types that `$as` annotations in the schemas name.
#pragma once

#include <array>
#include <chrono>
#include <compare>
#include <cstdint>
#include <string>

namespace tipstaff {

using Duration = std::chrono::milliseconds;

/// Wall-clock time. Stored as milliseconds since the Unix epoch.
using Instant = std::chrono::sys_time<Duration>;

/// A SHA-256 value.
struct Digest {
  std::array<std::uint8_t, 32> bytes{};

  auto operator<=>(const Digest&) const = default;
};

/// Text of one kind, which cannot be passed where another kind is expected.
template <class Kind>
struct Name {
  std::string text;

  auto operator<=>(const Name&) const = default;
};

using AgentName = Name<struct AgentKind>;
using SessionId = Name<struct SessionKind>;
using ApprovalId = Name<struct ApprovalKind>;
using LeaseId = Name<struct LeaseKind>;
using TaskId = Name<struct TaskKind>;
using SecretName = Name<struct SecretKind>;

/// One attempt at an action. It also names the hold or exec that carries the attempt.
using AttemptId = Name<struct AttemptKind>;

/// A canonical host: a lower-case ASCII name without a final dot, or an IP address without
/// brackets.
using Host = Name<struct HostKind>;

}  // namespace tipstaff
