#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>

#include "kernel/base/result.hpp"
#include "schemas/registry.values.hpp"

namespace tipstaff::store {

/// When records leave the log. With the defaults, none is ever lost. See docs/retention.md.
struct Retention {
  std::optional<Duration> max_age;
  /// Of the database and the kept content together.
  std::optional<std::uint64_t> max_size = std::uint64_t{1} << 30U;
  /// Empty for the folder inside the log's own.
  std::filesystem::path archive;
  /// Past it, the oldest bundles are deleted.
  std::optional<std::uint64_t> archive_max_size;
};

/// Has the registry take the input, and calls back once its record is sealed. Both may happen on
/// any thread, and the call back may never come.
using Recorder = std::function<void(registry::Input, std::function<void(Result<void>)>)>;

}  // namespace tipstaff::store
