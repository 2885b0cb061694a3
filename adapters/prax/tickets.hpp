#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <string>

#include "schemas/terms.values.hpp"

namespace tipstaff::prax {

/// What an id was given out for. In Prax's contract every request has an id and is consumed once,
/// while the gate opens no question for what it settles at once, as it does under a grant. A ticket
/// allows nothing: consuming it has the gate judge the call again.
struct Ticket {
  ApprovalId id;
  /// Of the call's arguments, which name its tool too.
  Digest call;
  /// The last word, where there is no question.
  std::optional<Verdict> verdict;
  std::string note;
  bool consumed = false;
};

/// The latest ones. One that is forgotten, as in a restart, must be asked for again.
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
