#pragma once

#include <cstddef>
#include <deque>
#include <string>

#include "schemas/terms.values.hpp"

namespace tipstaff::prax {

/// The words for a request that the gate settled at once, and so without a question. Whether its id
/// can be consumed is the gate's to say.
struct Ticket {
  ApprovalId id;
  Verdict verdict;
  std::string note;
};

/// The latest ones. A restart forgets them.
class Tickets {
 public:
  /// Keeps the earlier one of that id, if there is one.
  void add(Ticket ticket);

  /// Null if there is none. Good until the next `add`.
  [[nodiscard]] Ticket* find(const ApprovalId& id);

 private:
  std::deque<Ticket> tickets_;
};

}  // namespace tipstaff::prax
