// What the agents have done and are doing, in numbers.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>

#include "adapters/metrics/exposition.hpp"
#include "kernel/machine/world.hpp"

namespace tipstaff::metrics {

/// Counts what is in the records that it sees. It keeps none of their text.
class Activity {
 public:
  Activity();

  void see(const Record& record);
  void expose(Exposition& out) const;

 private:
  void count(const Reply& reply);

  std::map<Outcome, std::uint64_t> verdicts_;
  std::map<Reason, std::uint64_t> denials_;
  std::map<Ending, std::uint64_t> endings_;
  std::map<std::string_view, std::uint64_t> limits_;
  std::uint64_t bytes_sent_ = 0;
  std::uint64_t bytes_received_ = 0;
};

void expose_state(const World& world, Exposition& out);

}  // namespace tipstaff::metrics
