#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "kernel/base/result.hpp"
#include "schemas/scalars.hpp"

namespace tipstaff::actors {

/// Where the log's oldest records go. It is called on the loop's thread.
class Archive {
 public:
  virtual ~Archive() = default;

  /// The records up to this one have left the log. Zero while none has.
  [[nodiscard]] virtual std::uint64_t archived() const = 0;

  [[nodiscard]] virtual std::string folder() const = 0;

  /// Why archiving fails, while it does.
  [[nodiscard]] virtual std::optional<std::string> trouble() const = 0;

  /// Archives the records of at least this age. `done` hears how many they were, on any thread.
  virtual void archive(Duration older_than, std::function<void(Result<std::uint64_t>)> done) = 0;
};

}  // namespace tipstaff::actors
