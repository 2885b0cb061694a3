#pragma once

#include <optional>

#include "adapters/os/fd.hpp"

namespace tipstaff::cli {

/// Catches the first of each signal that asks a program to end, for passing on. A second one ends
/// this process, whatever it is blocked in. One at a time.
class EndingSignals {
 public:
  EndingSignals();
  EndingSignals(const EndingSignals&) = delete;
  EndingSignals& operator=(const EndingSignals&) = delete;
  ~EndingSignals();

  /// Readable when there is one to take.
  [[nodiscard]] int descriptor() const { return reading_.get(); }
  [[nodiscard]] std::optional<int> take() const;

 private:
  os::Fd reading_;
  os::Fd writing_;
};

}  // namespace tipstaff::cli
