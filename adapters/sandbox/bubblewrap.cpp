// Three programs run in turn. `tipstaff-init enclose` makes the user and network namespaces and
// binds the listeners, which bubblewrap alone could not do below port 1024. It becomes bubblewrap,
// which makes the other namespaces and the mounts, and starts `tipstaff-init` as PID 1.
#include "adapters/sandbox/bubblewrap.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/openat2.h>
#include <sys/syscall.h>

#include <charconv>
#include <csignal>

#include "adapters/os/files.hpp"
#include "adapters/os/home.hpp"
#include "adapters/sandbox/control_group.hpp"
#include "adapters/sandbox/file_version.hpp"
#include "adapters/sandbox/mount_plan.hpp"
#include "adapters/sandbox/namespaces.hpp"
#include "adapters/sandbox/private_home.hpp"
#include "adapters/sandbox/process.hpp"
#include "adapters/sandbox/survey.hpp"

namespace tipstaff::sandbox {
namespace {

Path init_program() {
  return os::program_folder() / "tipstaff-init";
}

class BubblewrapProcess : public Enclosure {
 public:
  BubblewrapProcess(pid_t process, os::Fd output, FrozenFiles frozen, Moves moved,
                    std::shared_ptr<const ControlGroup> group)
      : process_{process},
        output_{std::move(output)},
        frozen_{std::move(frozen)},
        moved_{std::move(moved)},
        group_{std::move(group)} {}
  ~BubblewrapProcess() override {
    if (process_ == 0) return;
    ::kill(process_, SIGKILL);
    wait_for(process_);
  }

  std::string explain_failure() override {
    const int status = process_ == 0 ? -1 : wait_for(std::exchange(process_, 0));
    std::string said = memory_content(output_);
    said.erase(said.find_last_not_of('\n') + 1);

    const auto mentions = [&](const char* words) { return said.find(words) != std::string::npos; };
    if (status == namespaces_refused || mentions("namespace") || mentions("uid map") ||
        mentions("mount proc")) {
      return fmt::format("nothing was run, because {}\n  ({})",
                         explain_blocked_namespaces(read_namespace_settings(), init_program()),
                         said);
    }
    if (mentions("Unknown option")) said += ". Upgrade bubblewrap to 0.10 or later";
    return "the sandbox could not be made: " + (said.empty() ? "bubblewrap was killed" : said);
  }

  std::optional<Exit> explain_death() override {
    if (!group_ || !group_->has_run_out_of_memory()) return std::nullopt;
    return over_limit(Resource::memory);
  }

  Result<void> mend(const os::Fd& mount_namespace) override {
    for (auto& [path, version] : frozen_) {
      const auto now = version_of(path);
      if (!now || std::exchange(version, now) == now) continue;

      const int output = output_.get();
      const auto helper = spawn({init_program(), "freeze", translate(path, moved_)},
                                {output, output, output, mount_namespace.get()});
      if (!helper || wait_for(*helper) != 0) {
        return failure(path.string() + " was replaced, and could not be made read-only again");
      }
    }
    return {};
  }

 private:
  pid_t process_;
  os::Fd output_;
  FrozenFiles frozen_;
  Moves moved_;
  /// Null when there are no limits.
  std::shared_ptr<const ControlGroup> group_;
};

/// Where bubblewrap writes the id of the first process inside.
constexpr int info_descriptor = 4;

/// A command line, and the open files that it names by number.
class CommandLine {
 public:
  explicit CommandLine(std::vector<int> first) : descriptors_{std::move(first)} {}

  void add(std::initializer_list<std::string> words) { words_.insert(words_.end(), words); }

  Result<void> add_mount(const Mount& mount, const Path& kept_home) {
    using enum Mount::Type;
    switch (mount.type) {
      case read:
        return add_open("--ro-bind-fd", open_exactly(mount.host_path()), mount.at);
      case write:
        return add_open("--bind-fd", open_exactly(mount.host_path()), mount.at);
      case file:
        // Tipstaff's own folder ends up read-only as a whole, which saves a mount for each file.
        return add_open(within(mount.at, provided_folder) ? "--file" : "--ro-bind-data",
                        memory_file(mount.content), mount.at);
      case system:
        add({"--ro-bind", mount.at, mount.at});
        break;
      case home:
        if (!kept_home.empty()) return add_open("--bind-fd", open_exactly(kept_home), mount.at);
        [[fallthrough]];
      case scratch:
      case cover_folder:
        add({"--tmpfs", mount.at});
        break;
      case cover_file:
        add({"--ro-bind", "/dev/null", mount.at});
        break;
      case link:
        if (!mount.in_home) add({"--symlink", mount.content, mount.at});
        break;
      case processes:
        add({"--proc", mount.at});
        break;
      case devices:
        add({"--dev", mount.at});
        break;
    }
    return {};
  }

  [[nodiscard]] Result<pid_t> run() const { return spawn(words_, descriptors_); }

 private:
  /// Another sandbox may be at work in the same folders. Had it put a link in the way since the
  /// plan was made, mounting by name would share whatever that link points to.
  static Result<os::Fd> open_exactly(const Path& path) {
    open_how how{.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS};
    os::Fd opened{
        static_cast<int>(::syscall(SYS_openat2, AT_FDCWD, path.c_str(), &how, sizeof how))};
    if (!opened) return os::system_failure("sharing " + path.string());
    return opened;
  }

  Result<void> add_open(const char* option, Result<os::Fd> opened, const Path& at) {
    if (!opened) return failure(opened.error());
    add({option, std::to_string(descriptors_.size()), at});
    descriptors_.push_back(opened->get());
    owned_.push_back(std::move(*opened));
    return {};
  }

  std::vector<std::string> words_;
  std::vector<int> descriptors_;
  std::vector<os::Fd> owned_;
};

void add_enclosure(CommandLine& line, const MountPlan& plan, const std::set<std::uint16_t>& ports) {
  line.add({init_program(), "enclose"});
  for (const auto& [protocol, endpoint] : gate_listeners(ports)) {
    line.add({protocol, endpoint});
  }
  for (const Path& link : plan.pinned_links) {
    line.add({"pin", link});
  }
  line.add({"--"});
}

Result<void> add_bubblewrap(CommandLine& line, const MountPlan& plan) {
  const auto program = find_system_program("bwrap");
  if (!program) return failure(program.error() + ". Install the package bubblewrap");

  line.add({*program, "--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts",
            "--unshare-cgroup-try", "--uid", std::to_string(::geteuid()), "--gid",
            std::to_string(::getegid()), "--cap-drop", "ALL", "--die-with-parent", "--new-session",
            "--as-pid-1", "--chdir", "/", "--info-fd", std::to_string(info_descriptor)});
  for (const Mount& mount : plan.mounts) {
    if (auto added = line.add_mount(mount, plan.kept_home); !added) return added;
  }

  const Path init = Path{provided_folder} / "init";
  line.add({"--ro-bind", init_program(), init, "--remount-ro", "/"});
  for (const Mount& mount : plan.mounts) {
    if (mount.type == Mount::Type::cover_folder) line.add({"--remount-ro", mount.at});
  }
  // Most of /proc/sys is guarded by ownership alone, and some of it names programs for the host.
  if (::geteuid() == 0) line.add({"--remount-ro", "/proc"});
  line.add({"--", init, "supervise"});
  return {};
}

/// The first process is alone until it is given a command, so nothing is left outside the group.
Result<void> impose_limits(Sandbox& sandbox, const ControlGroup& group, const os::Fd& info) {
  const std::string said = memory_content(info);
  const std::size_t digits = said.find_first_of("123456789", said.find("\"child-pid\""));
  pid_t first = 0;
  std::from_chars(said.data() + std::min(digits, said.size()), said.data() + said.size(), first);
  if (first == 0) return failure("bubblewrap did not say which process it started");

  return group.admit(first).map(
      [&] { sandbox.watch_limits(group.memory_events(), group.pids_events()); });
}

/// With `need_limits`, a group that cannot be joined is a failure.
Result<Sandbox> open_planned(const MountPlan& plan, const std::set<std::uint16_t>& ports,
                             const std::shared_ptr<const ControlGroup>& group, bool need_limits) {
  if (auto prepared = prepare_private_home(plan); !prepared) return failure(prepared.error());
  auto [ours, theirs] = make_channel();
  if (!ours) return os::system_failure("making the sandbox's channel");
  auto output = memory_file("");
  const auto info = memory_file("");
  if (!output || !info) return failure(output ? info.error() : output.error());

  CommandLine line{{output->get(), output->get(), output->get(), theirs.get(), info->get()}};
  add_enclosure(line, plan, ports);
  FrozenFiles frozen = versions_of(plan.frozen_files);
  const auto process = add_bubblewrap(line, plan).and_then([&] { return line.run(); });
  if (!process) return failure(process.error());
  theirs.reset();

  auto enclosure = std::make_unique<BubblewrapProcess>(*process, std::move(*output),
                                                       std::move(frozen), plan.moved, group);
  auto sandbox = Sandbox::await(std::move(ours), std::move(enclosure), plan.home);
  if (!sandbox || !group) return sandbox;

  const auto limited = impose_limits(*sandbox, *group, *info);
  if (!limited && need_limits) return failure(limited.error());
  return sandbox;
}

MountPlan empty_plan() {
  return {.mounts = {{.type = Mount::Type::processes, .at = "/proc"},
                     {.type = Mount::Type::devices, .at = "/dev"}}};
}

}  // namespace

Result<Sandbox> open_bubblewrap(const Spec& spec) {
  auto made = ControlGroup::make(spec.limits);
  const bool demanded = ControlGroup::is_demanded();
  if (!made && demanded) return failure("$TIPSTAFF_CGROUP cannot be used: " + made.error());
  const auto group = made ? std::make_shared<const ControlGroup>(std::move(*made)) : nullptr;

  return plan_mounts(survey_host(spec)).and_then([&](const MountPlan& plan) {
    return open_planned(plan, spec.ports, group, demanded);
  });
}

Result<void> probe_bubblewrap() {
  return open_planned(empty_plan(), {}, nullptr, false).map([](const Sandbox&) {});
}

Result<std::string> probe_limits() {
  auto made = ControlGroup::make({});
  if (!made) return failure(made.error());

  const auto group = std::make_shared<const ControlGroup>(std::move(*made));
  return open_planned(empty_plan(), {}, group, true).map([&](const Sandbox&) -> std::string {
    return group->limits_cpu() ? "memory, processes and CPU" : "memory and processes, but not CPU";
  });
}

}  // namespace tipstaff::sandbox
