// A long history for benchmarks, made by the real state machines and written by the real store.
#pragma once

#include <cstdint>

#include "adapters/os/home.hpp"
#include "schemas/scalars.hpp"

namespace tipstaff::bench {

/// Fills a new log with at least `records` records. Gives a request near its middle that was held
/// while tainted and then approved, which is the longest chain for `why`.
AttemptId write_history(const os::Home& home, std::uint64_t records);

/// Appends traffic and ends the process without closing the log, as `kill -9` would.
[[noreturn]] void write_and_die(const os::Home& home, std::uint64_t records);

}  // namespace tipstaff::bench
