// The plugins' files on disk. Every call blocks, and any thread may make it.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kernel/base/result.hpp"
#include "schemas/plugin.values.hpp"

namespace tipstaff::actors {

/// A new folder that no sandbox can reach unless it is lent. Dropping it deletes it.
class PluginCopy {
 public:
  virtual ~PluginCopy() = default;

  [[nodiscard]] virtual std::string path() const = 0;

  /// Makes it the installed plugin of this name. It then holds what was there before.
  virtual Result<void> install_as(const std::string& name) = 0;
};

class PluginStore {
 public:
  virtual ~PluginStore() = default;

  /// Everything in the installed plugin's folder, as it is now.
  virtual Result<std::vector<plugin::File>> read(const std::string& name) = 0;

  virtual Result<std::shared_ptr<PluginCopy>> copy(std::span<const plugin::File> files) = 0;

  virtual Result<void> erase(const std::string& name) = 0;
};

}  // namespace tipstaff::actors
