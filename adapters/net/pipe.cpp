#include "adapters/net/pipe.hpp"

#include <fcntl.h>

#include <array>

namespace tipstaff::io {
namespace {

/// A quarter of what Linux gives a user by default.
constexpr std::size_t most_pipes = 16;

}  // namespace

std::shared_ptr<Pipe> PipeStock::take() {
  std::array<int, 2> ends{};
  if (taken_ == most_pipes || ::pipe2(ends.data(), O_NONBLOCK | O_CLOEXEC) != 0) return nullptr;

  Pipe pipe{os::Fd{ends[0]}, os::Fd{ends[1]}};
  if (::fcntl(pipe.write_end.get(), F_SETPIPE_SZ, Pipe::capacity) < 0) return nullptr;

  ++taken_;
  return {new Pipe{std::move(pipe)}, [this](const Pipe* used) {
            --taken_;
            delete used;
          }};
}

}  // namespace tipstaff::io
