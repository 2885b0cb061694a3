// The empty folders in a workspace on which other folders are mounted.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>

#include "adapters/sandbox/place.hpp"
#include "kernel/base/result.hpp"

namespace tipstaff::sandbox {

/// For any thread. It must outlive what it gives.
class MountPoints {
 public:
  /// Makes the folder if it is missing. One that was made here is removed with its last hold, and
  /// no sooner: removing it would take the mount from every sandbox that has one there.
  Result<std::shared_ptr<void>> hold(const Path& folder);

 private:
  struct Point {
    std::size_t holds = 0;
    bool made = false;
  };

  void release(const Path& folder);

  std::mutex mutex_;
  std::map<Path, Point> points_;
};

}  // namespace tipstaff::sandbox
