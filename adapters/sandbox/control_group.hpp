// Resource limits for a bubblewrap sandbox, where the host has delegated control groups.
#pragma once

#include <sys/types.h>

#include <vector>

#include "adapters/os/fd.hpp"
#include "adapters/sandbox/place.hpp"
#include "kernel/base/resources.hpp"
#include "kernel/base/result.hpp"

namespace tipstaff::sandbox {

/// A group of its own for one sandbox. It is removed when it is dropped, once it is empty.
class ControlGroup {
 public:
  /// Below $TIPSTAFF_CGROUP, or else in the subtree that this process was delegated.
  static Result<ControlGroup> make(const Resources& limits);

  /// Whether the user has named a group, and so must not be left without limits.
  static bool is_demanded();

  ControlGroup(ControlGroup&&) = default;
  ~ControlGroup();

  /// Its later children come with it.
  [[nodiscard]] Result<void> admit(pid_t process) const;

  [[nodiscard]] bool limits_cpu() const { return limits_cpu_; }
  [[nodiscard]] bool has_run_out_of_memory() const;
  [[nodiscard]] const os::Fd& memory_events() const { return memory_events_; }
  [[nodiscard]] const os::Fd& pids_events() const { return pids_events_; }

 private:
  ControlGroup() = default;

  Result<Path> add_folder(const Path& parent);
  Result<void> set_up_unified(const Path& parent, const Resources& limits);
  Result<void> set_up_split(const Path& name, const Resources& limits);
  Result<void> open_events(const Path& memory, const Path& pids);

  /// Version 1 has one for each controller.
  std::vector<Path> folders_;
  os::Fd memory_events_;
  os::Fd pids_events_;
  bool limits_cpu_ = false;
};

}  // namespace tipstaff::sandbox
