#pragma once

#include "schemas/scalars.hpp"

namespace tipstaff::rpc {

/// While it lives, a call of this thread that the daemon has not answered in time is refused as
/// `unavailable`. The call may still take effect.
class Patience {
 public:
  explicit Patience(Duration longest);
  Patience(const Patience&) = delete;
  Patience& operator=(const Patience&) = delete;
  ~Patience();

  /// This thread's. Null when its calls wait for ever.
  static Patience* current();

  /// It is short from one silence until the next answer, so that the calls behind do not add up.
  [[nodiscard]] Duration for_next_call() const;
  void note_answer() { silent_ = false; }
  /// Gives the words for the refusal.
  std::string note_silence();

 private:
  Duration longest_;
  bool silent_ = false;
  Patience* outer_;
};

}  // namespace tipstaff::rpc
