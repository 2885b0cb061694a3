#include "adapters/sandbox/container_plan.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "adapters/os/files.hpp"
#include "adapters/os/home.hpp"
#include "adapters/sandbox/mount_plan.hpp"
#include "adapters/sandbox/private_home.hpp"
#include "adapters/sandbox/survey.hpp"
#include "adapters/sandbox/trust.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::sandbox {
namespace {

std::string version_text(const Path& path) {
  return fmt::format("{}", fmt::join(version_of(path).value_or(FileVersion::value_type{}), "."));
}

class Order {
 public:
  void add(std::initializer_list<std::string_view> words) {
    for (const std::string_view word : words) {
      text_.append(word).push_back('\0');
    }
  }

  /// The engine mounts by name, and another sandbox may put a link in the way meanwhile. So the
  /// container checks that it was given this very file.
  Result<void> share(std::string_view mode, const Path& source, const Path& at) {
    struct stat status{};
    if (::lstat(source.c_str(), &status) != 0) {
      return os::system_failure("sharing " + source.string());
    }
    if (!locate(source).links.empty()) return failure(source.string() + " has just been replaced");

    add({mode, source.native(), at.native(),
         fmt::format("{}:{}:{}", status.st_dev, status.st_ino, version_text(source))});
    return {};
  }

  /// Its length stands for it, since a file may hold NUL bytes.
  void add_file(const Path& at, std::string_view content) {
    add({"file", at.native(), std::to_string(content.size()), content});
  }

  std::string take() { return std::move(text_); }

 private:
  std::string text_;
};

Layout survey_for_image(const Spec& spec, uid_t user) {
  Layout layout = survey_host(spec);
  // They are still no place for a workspace.
  for (Place& place : layout.system) {
    place.shape = Shape::missing;
  }
  layout.toolchains.clear();
  layout.substitutes.clear();
  if (user != ::geteuid()) layout.kept_home.clear();
  return layout;
}

/// Linux drops a mount when the host removes what it is on. A warm container that has lost one in
/// this way must no longer fit the order.
void mark_mount_points(Order& order, const MountPlan& plan) {
  Moves to_host;
  for (const Mount& mount : plan.mounts) {
    if (mount.type == Mount::Type::read || mount.type == Mount::Type::write) {
      to_host[mount.at] = mount.host_path();
    }
  }
  if (!plan.kept_home.empty()) to_host[plan.home] = plan.kept_home;

  for (const Mount& mount : plan.mounts) {
    const Path folder = mount.at.parent_path();
    const auto holds = [&](const auto& share) { return within(folder, share.first); };
    if (mount.type == Mount::Type::link || std::ranges::none_of(to_host, holds)) continue;
    order.add({"mark", version_text(translate(folder, to_host) / mount.at.filename())});
  }
}

/// A container has one mount at each path, so the last of the plan's counts.
Result<void> order_mounts(Order& order, const MountPlan& plan) {
  std::map<Path, const Mount*> last;
  for (const Mount& mount : plan.mounts) {
    last[mount.at] = &mount;
  }

  for (const auto& [at, mount] : last) {
    using enum Mount::Type;
    Result<void> added;
    switch (mount->type) {
      case read:
      case write:
        added = order.share(mount->type == read ? "read" : "write", mount->host_path(), at);
        break;
      case home:
      case scratch:
        if (mount->type == home && !plan.kept_home.empty()) {
          added = order.share("write", plan.kept_home, at);
        } else if (mount->source.empty()) {
          order.add({"scratch", at.native()});
        } else {
          added = order.share("write", mount->source, at);
        }
        break;
      case cover_folder:
        order.add({"cover", at.native()});
        break;
      case cover_file:
        order.add_file(at, "");
        break;
      default:  // The image and the engine supply the rest.
        break;
    }
    if (!added) return added;
  }
  return {};
}

void order_files(Order& order, const Spec& spec) {
  std::map<Path, std::string> files = image_trust_files(spec.authority);
  files["/etc/resolv.conf"] = "nameserver 127.0.0.1\n";
  files["/etc/hosts"] = "127.0.0.1 localhost sandbox\n::1 localhost\n";
  files.insert(spec.files.begin(), spec.files.end());
  for (const auto& [at, content] : files) {
    order.add_file(at, content);
  }
}

}  // namespace

Result<ContainerPlan> plan_container(const Spec& spec) {
  struct stat owner{};
  if (::stat(spec.workspace.c_str(), &owner) != 0) {
    return os::system_failure("sharing " + spec.workspace.string());
  }
  const auto plan = plan_mounts(survey_for_image(spec, owner.st_uid));
  if (!plan) return failure(plan.error());
  if (!plan->pinned_links.empty()) {
    return failure(fmt::format(
        "Docker cannot keep the link {} from being replaced. Put what it leads to in its place, or "
        "use bubblewrap",
        text::printable(plan->pinned_links.front().native())));
  }
  if (auto prepared = prepare_private_home(*plan); !prepared) return failure(prepared.error());

  Order order;
  order.add({"image", spec.image});
  order.add({"user", std::to_string(owner.st_uid), std::to_string(owner.st_gid)});
  order.add({"limits", std::to_string(spec.limits.memory), std::to_string(spec.limits.cpus),
             std::to_string(spec.limits.pids)});
  for (const auto& [protocol, endpoint] : gate_listeners(spec.ports)) {
    order.add({protocol, endpoint});
  }
  order_files(order, spec);
  mark_mount_points(order, *plan);

  FrozenFiles frozen = versions_of(plan->frozen_files);
  const Path init = locate(os::program_folder() / "tipstaff-init").real;
  return order.share("read", init, Path{provided_folder} / "init")
      .and_then([&] { return order_mounts(order, *plan); })
      .map([&] { return ContainerPlan{order.take(), plan->home, std::move(frozen)}; });
}

}  // namespace tipstaff::sandbox
