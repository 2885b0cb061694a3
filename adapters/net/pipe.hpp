// Pipes for splice(2), which moves bytes between sockets without copying them.
#pragma once

#include <cstddef>
#include <memory>

#include "adapters/os/fd.hpp"
#include "kernel/base/limits.hpp"

namespace tipstaff::io {

struct Pipe {
  static constexpr std::size_t capacity = mebibyte;

  os::Fd read_end;
  os::Fd write_end;
};

/// Rations them, because the kernel limits the pipe space of a user, not of a process. It must
/// outlive what it gave out.
class PipeStock {
 public:
  /// Null when there is none to spare.
  std::shared_ptr<Pipe> take();

 private:
  std::size_t taken_ = 0;
};

}  // namespace tipstaff::io
