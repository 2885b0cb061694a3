#pragma once

#include <cstdint>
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

 private:
  void see(const Record& record);

  Bearer bearer_;
  std::uint64_t awaited_ = 0;
  Then<std::vector<Record>> reader_;
  actors::Subscription following_;
};

}  // namespace tipstaff::capabilities
