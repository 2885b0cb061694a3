#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/base/result.hpp"
#include "kernel/machine/history.hpp"

namespace tipstaff::actors {

/// The event log. It is called on the loop's thread, and only `recover` may wait for a disk.
class Log {
 public:
  virtual ~Log() = default;

  /// Folds the stored records. After a failure it first reopens the store and proves that it takes
  /// a synced write. It waits for a sync that is under way.
  virtual Result<History> recover() = 0;

  /// Writes the next records, all or none. On return they survive the death of the process.
  virtual Result<void> append(std::span<const Record> records) = 0;

  /// Makes everything appended so far survive a power cut, seals it, and then calls `done` from
  /// any thread. One at a time.
  virtual void sync(std::function<void(Result<void>)> done) = 0;

  /// At most `count` records, from `seq` on.
  virtual Result<std::vector<Record>> read(std::uint64_t seq, std::size_t count) = 0;

  /// Keeps whole arguments or a held body beside the log, encrypted, under their SHA-256. They are
  /// as durable as the next record. Any thread may call this, and `fetch`.
  virtual Result<Digest> keep(std::string_view content) = 0;

  /// Empty when the content was never kept, or has been erased.
  virtual Result<std::optional<std::string>> fetch(const Digest& digest) = 0;
};

}  // namespace tipstaff::actors
