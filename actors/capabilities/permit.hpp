#pragma once

#include <memory>

#include "actors/capabilities/bearer.hpp"

namespace tipstaff::capabilities {

/// An allowed call that a harness carries out itself. schemas/sandbox.capnp specifies it.
class Permit {
 public:
  Permit(const Bearer& bearer, AgentName agent, AttemptId attempt);
  Permit(const Permit&) = delete;
  Permit& operator=(const Permit&) = delete;
  ~Permit();

  void report(const Exit& exit, std::uint64_t output_size, Then<void> then);

 private:
  [[nodiscard]] Duration age() const;

  Bearer bearer_;
  AgentName agent_;
  AttemptId attempt_;
  Instant given_;
  bool reported_ = false;
};

struct Permitted {
  api::Ruling ruling;
  /// Null unless the ruling allows.
  std::shared_ptr<Permit> permit;
};

}  // namespace tipstaff::capabilities
