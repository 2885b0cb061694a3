// A place in the warm pool, where a container waits for the one launcher that will use it.
#pragma once

#include <optional>
#include <string>

#include "adapters/os/fd.hpp"
#include "adapters/sandbox/file_version.hpp"

namespace tipstaff::keeper {

class Spare {
 public:
  /// Empty when the place is taken, or the pool is full. Launchers can queue from now on.
  static std::optional<Spare> enlist(const sandbox::Path& home, const std::string& name);

  Spare(Spare&&) = default;
  ~Spare() { withdraw(); }

  /// Gives up the place. Empty when nobody came in time, the pool was emptied, or `ended` became
  /// readable.
  os::Fd await_launcher(int ended);

 private:
  Spare(sandbox::Path path, os::Fd listener);

  [[nodiscard]] bool is_listed() const;
  void withdraw();

  sandbox::Path path_;
  os::Fd listener_;
  sandbox::FileVersion version_;
};

}  // namespace tipstaff::keeper
