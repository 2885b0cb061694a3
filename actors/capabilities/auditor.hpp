#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "actors/capabilities/bearer.hpp"
#include "schemas/api.values.hpp"

namespace tipstaff::capabilities {

/// Reads the log and changes nothing. schemas/api.capnp specifies it.
class Auditor {
 public:
  explicit Auditor(const Bearer& bearer) : bearer_{bearer} {}
  Auditor(const Auditor&) = delete;
  Auditor& operator=(const Auditor&) = delete;

  void status(Then<api::Status> then);

  /// A call that is still waiting gets no records.
  void read(std::uint64_t from, bool wait, Then<std::vector<Record>> then);

  void applied_policy(const AgentName& agent, Then<PolicySource> then);

  /// The records up to this one have left the log.
  [[nodiscard]] std::uint64_t archived() const;

  /// Says so, and where they went.
  [[nodiscard]] std::string where_archived() const;

 private:
  void see(const Record& record);

  Bearer bearer_;
  std::uint64_t awaited_ = 0;
  Then<std::vector<Record>> reader_;
  actors::Subscription following_;
};

}  // namespace tipstaff::capabilities
