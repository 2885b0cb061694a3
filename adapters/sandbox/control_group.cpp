#include "adapters/sandbox/control_group.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <iterator>
#include <set>
#include <sstream>

#include "adapters/os/files.hpp"
#include "kernel/base/sha256.hpp"

namespace tipstaff::sandbox {
namespace {

constexpr const char* group_mount = "/sys/fs/cgroup";
constexpr const char* group_variable = "TIPSTAFF_CGROUP";
constexpr std::string_view group_prefix = "tipstaff-";
constexpr std::string_view main_group = "main";
constexpr std::uint64_t cpu_period_us = 100'000;
constexpr int most_moving_tries = 3;

template <class Value>
Result<void> set_control(const Path& file, const Value& value) {
  const os::Fd control{::open(file.c_str(), O_WRONLY | O_CLOEXEC)};
  if (!control) return os::system_failure("cannot open " + file.string());
  return os::write_all(control.get(), file.string(), fmt::format("{}", value));
}

/// systemd marks the groups that it delegates.
bool is_marked_delegated(const Path& group) {
  char value = 0;
  return ::getxattr(group.c_str(), "user.delegate", &value, 1) == 1 && value == '1' &&
         ::access(group.c_str(), W_OK) == 0;
}

/// Root can write every group, which does not make one its own.
bool is_owned(const Path& group) {
  struct stat status{};
  return ::geteuid() != 0 && ::stat(group.c_str(), &status) == 0 && status.st_uid == ::geteuid();
}

bool lists_controllers(const Path& file) {
  std::istringstream text{os::read_file(file).value_or("")};
  const std::set<std::string> names{std::istream_iterator<std::string>{text}, {}};
  return names.contains("memory") && names.contains("pids");
}

Result<void> check_controllers(const Path& group) {
  if (lists_controllers(group / "cgroup.controllers")) return {};
  return failure(
      fmt::format("the control group {} lacks the memory or pids controller", group.string()));
}

/// Both go in one write, which fails as a whole in a group that has processes. There pids or cpu
/// alone would be taken, and would make it a threaded domain, whose new groups are of no use.
Result<void> hand_controllers_down(const Path& group) {
  const Path control = group / "cgroup.subtree_control";
  return set_control(control, "+memory +pids").map([&] {
    std::ignore = set_control(control, "+cpu");
  });
}

/// A group that has processes of its own cannot hand controllers down.
Result<void> take_over(const Path& group) {
  if (auto present = check_controllers(group); !present) return present;
  ::mkdir((group / main_group).c_str(), ACCESSPERMS);

  // One of them may fork meanwhile.
  Result<void> handed = hand_controllers_down(group);
  for (int tries = 0; !handed && tries < most_moving_tries; ++tries) {
    std::istringstream processes{os::read_file(group / "cgroup.procs").value_or("")};
    for (std::string process; processes >> process;) {
      std::ignore = set_control(group / main_group / "cgroup.procs", process);
    }
    handed = hand_controllers_down(group);
  }
  return handed;
}

/// Where to make a sandbox's group, with the controllers ready.
Result<Path> delegated_group() {
  const std::string table = os::read_file("/proc/self/cgroup").value_or("");
  const std::size_t row = ("\n" + table).find("\n0::/");
  if (row == std::string::npos) return failure("this process is in no control group");
  const std::size_t start = row + std::string_view{"0::/"}.size();
  const std::string name = table.substr(start, table.find('\n', start) - start);
  // A container's top group bears the mark, but it was delegated to the container's engine.
  if (name.empty() || name.starts_with("..")) return failure("no control group is delegated");

  const Path own = Path{group_mount} / name;
  Path above = own.parent_path();
  const Path unit = own.filename() == main_group ? above : own;
  if (is_marked_delegated(unit)) return take_over(unit).map([&] { return Path{unit}; });

  // That one is systemd's to set up, and the cpu controller there would affect every program.
  if ((is_owned(above) || is_marked_delegated(above)) &&
      lists_controllers(above / "cgroup.subtree_control")) {
    return above;
  }
  return failure(fmt::format("the control group {} is not delegated", own.string()));
}

/// A launcher that was killed could not remove its own. Linux refuses for one that is in use.
void remove_abandoned_groups(const Path& parent) {
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator{parent, unreadable}) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(group_prefix)) continue;
    pid_t maker = 0;
    std::from_chars(name.data() + group_prefix.size(), name.data() + name.size(), maker);
    if (maker > 0 && ::kill(maker, 0) != 0 && errno == ESRCH) ::rmdir(entry.path().c_str());
  }
}

}  // namespace

bool ControlGroup::is_demanded() {
  const char* named = std::getenv(group_variable);
  return named != nullptr && *named != '\0';
}

Result<ControlGroup> ControlGroup::make(const Resources& limits) {
  const bool unified = ::access((Path{group_mount} / "cgroup.controllers").c_str(), F_OK) == 0;
  ControlGroup group;
  Result<void> made = failure("this host has version 1 of control groups, and none is named");

  if (is_demanded()) {
    const Path name = Path{std::getenv(group_variable)}.relative_path();
    const Path parent = group_mount / name;
    made = !unified ? group.set_up_split(name, limits)
                    : check_controllers(parent)
                          .and_then([&] { return hand_controllers_down(parent); })
                          .and_then([&] { return group.set_up_unified(parent, limits); });
  } else if (unified) {
    made = delegated_group().and_then(
        [&](const Path& parent) { return group.set_up_unified(parent, limits); });
  }
  if (!made) return failure(made.error());
  return group;
}

ControlGroup::~ControlGroup() {
  for (const Path& folder : folders_) {
    ::rmdir(folder.c_str());
  }
}

Result<Path> ControlGroup::add_folder(const Path& parent) {
  remove_abandoned_groups(parent);
  const Path folder =
      parent / fmt::format("{}{}-{}", group_prefix, ::getpid(), hex(os::random_bytes(4)));
  if (::mkdir(folder.c_str(), ACCESSPERMS) != 0) {
    return os::system_failure("cannot make a control group in " + parent.string());
  }
  return folders_.emplace_back(folder);
}

Result<void> ControlGroup::set_up_unified(const Path& parent, const Resources& limits) {
  const auto group = add_folder(parent);
  if (!group) return failure(group.error());

  std::ignore = set_control(*group / "memory.swap.max", 0);
  const std::string quota = fmt::format("{} {}", limits.cpus * cpu_period_us, cpu_period_us);
  limits_cpu_ = set_control(*group / "cpu.max", quota).has_value();
  return set_control(*group / "memory.max", limits.memory)
      .and_then([&] { return set_control(*group / "pids.max", limits.pids); })
      .and_then([&] { return open_events(*group / "memory.events", *group / "pids.events"); });
}

Result<void> ControlGroup::set_up_split(const Path& name, const Resources& limits) {
  const auto memory = add_folder(Path{group_mount} / "memory" / name);
  const auto pids = add_folder(Path{group_mount} / "pids" / name);
  if (!memory || !pids) return failure(memory ? pids.error() : memory.error());

  if (const auto cpu = add_folder(Path{group_mount} / "cpu" / name)) {
    limits_cpu_ = set_control(*cpu / "cpu.cfs_quota_us", limits.cpus * cpu_period_us).has_value();
  }
  return set_control(*memory / "memory.limit_in_bytes", limits.memory)
      .map([&] {
        std::ignore = set_control(*memory / "memory.memsw.limit_in_bytes", limits.memory);
      })
      .and_then([&] { return set_control(*pids / "pids.max", limits.pids); })
      .and_then([&] { return open_events(*memory / "memory.oom_control", *pids / "pids.events"); });
}

Result<void> ControlGroup::open_events(const Path& memory, const Path& pids) {
  memory_events_.reset(::open(memory.c_str(), O_RDONLY | O_CLOEXEC));
  if (!memory_events_) return os::system_failure("cannot open " + memory.string());
  pids_events_.reset(::open(pids.c_str(), O_RDONLY | O_CLOEXEC));
  if (!pids_events_) return os::system_failure("cannot open " + pids.string());
  return {};
}

Result<void> ControlGroup::admit(pid_t process) const {
  for (const Path& folder : folders_) {
    if (auto moved = set_control(folder / "cgroup.procs", process); !moved) return moved;
  }
  return {};
}

bool ControlGroup::has_run_out_of_memory() const {
  ::lseek(memory_events_.get(), 0, SEEK_SET);
  const std::string events =
      os::read_all(memory_events_.get(), "a control group", std::string::npos).value_or("");
  return events.find("oom_kill ") != std::string::npos &&
         events.find("oom_kill 0") == std::string::npos;
}

}  // namespace tipstaff::sandbox
