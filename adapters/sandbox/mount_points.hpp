// The empty folders in a workspace on which other folders are mounted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "adapters/sandbox/file_version.hpp"
#include "adapters/sandbox/place.hpp"
#include "kernel/base/result.hpp"

namespace tipstaff::sandbox {

/// A folder as it was when it was taken. Whatever has no mount on it can still remove or rename it.
struct HeldPoint {
  Path folder;
  FileVersion version;
  std::pair<std::int64_t, std::int64_t> changed;
  std::shared_ptr<void> hold;

  /// False once it has been removed or replaced, which takes the mount away.
  [[nodiscard]] bool in_place() const;

  /// Fails too if it was moved and put back, since a mount may have followed a link meanwhile.
  [[nodiscard]] Result<void> check_untouched() const;
};

/// For any thread. It must outlive what it gives.
class MountPoints {
 public:
  /// `notes` has a link to each folder that was made here. Those that a crash left are removed.
  explicit MountPoints(Path notes);

  /// Makes the folder if it is missing. One that was made here is removed with its last hold, and
  /// no sooner: removing it would take the mount from every sandbox that has one there.
  Result<HeldPoint> hold(const Path& folder);

 private:
  struct Point {
    std::size_t holds = 0;
    bool made = false;
  };

  [[nodiscard]] Path note_of(const Path& folder) const;
  void release(const Path& folder);

  const Path notes_;
  std::mutex mutex_;
  std::map<Path, Point> points_;
};

}  // namespace tipstaff::sandbox
