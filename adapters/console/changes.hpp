// Tells a page when to look again. Nothing is queued for a page, so a slow one costs no memory,
// and any number of records between two of its calls make one update.
#pragma once

#include <cstdint>
#include <optional>

#include "actors/runtime.hpp"
#include "adapters/net/wait.hpp"

namespace tipstaff::console {

/// For each list, the last record that may have changed it.
struct Versions {
  std::uint64_t questions = 0;
  std::uint64_t grants = 0;
  std::uint64_t sessions = 0;
  /// Empty for a page that does not show the history.
  std::optional<std::uint64_t> history;
};

class Changes {
 public:
  explicit Changes(actors::Runtime& runtime);
  Changes(const Changes&) = delete;
  Changes& operator=(const Changes&) = delete;

  /// Ends shortly after a list has moved on from `seen`, or after a quiet while.
  io::Task<Versions> after(Versions seen);

 private:
  void note(const Record& record);
  [[nodiscard]] bool moved_from(const Versions& seen) const;
  io::Task<> until_moved(Versions seen);

  actors::Runtime& runtime_;
  Versions latest_;
  io::Signal moved_;
  actors::Subscription following_;
};

}  // namespace tipstaff::console
