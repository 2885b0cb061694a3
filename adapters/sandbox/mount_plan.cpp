#include "adapters/sandbox/mount_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <utility>

#include "kernel/text/printable.hpp"

namespace tipstaff::sandbox {
namespace {

using Type = Mount::Type;
using Objection = std::optional<std::string>;

bool from_host(Type type) {
  return type == Type::system || type == Type::read || type == Type::write;
}

Objection object_to_sharing(const Layout& layout, const Path& path) {
  const bool lent = std::ranges::any_of(
      layout.lent, [&](const Place& place) { return within(path, place.real); });
  for (const Place& own : layout.own) {
    if (!lent && within(path, own.real))
      return "it is inside Tipstaff's own folder " + own.real.string();
  }
  const bool devices = within(path, "/dev") && !within(path, "/dev/shm");
  if (devices || within(path, "/proc") || within(provided_folder, path)) {
    return "it holds the host's processes, devices or sockets";
  }
  return std::nullopt;
}

Objection object_to_writing(const Layout& layout, const Path& path) {
  for (const Place& home : layout.homes) {
    if (within(home.real, path)) return "it would expose your home folder " + home.real.string();
  }
  const auto is_path = [&](const Place& folder) { return folder.real == path; };
  if (within(path, "/sys") || std::ranges::any_of(layout.system, is_path)) {
    return "it is a system folder";
  }
  return object_to_sharing(layout, path);
}

bool is_writable(const Layout& layout, const Path& path) {
  const auto holds = [&](const Place& folder) { return within(path, folder.real); };
  return holds(layout.workspace) || std::ranges::any_of(layout.write, holds);
}

/// One command could lock a folder so that what is in it looks absent, and the next unlock it.
Result<void> check_locks(const Layout& layout) {
  for (const auto* places : {&layout.own, &layout.frozen, &layout.masked, &layout.read}) {
    for (const Place& place : *places) {
      if (!is_writable(layout, place.locked)) continue;
      return failure(fmt::format("{} cannot be protected behind a locked folder. Run: chmod u+x {}",
                                 text::printable(place.real.native()),
                                 text::printable(place.locked.native())));
    }
  }
  return {};
}

/// A link in a writable folder may have been left by an earlier command, to widen the next sandbox.
Objection object_to_links(const Layout& layout, const Place& place) {
  for (const Link& link : place.links) {
    if (is_writable(layout, link.at) && !within(place.real, layout.workspace.real)) {
      return fmt::format("it is reached through {}, a link that a sandbox can change",
                         link.at.string());
    }
  }
  return std::nullopt;
}

Result<void> check_layout(const Layout& layout) {
  const Path& workspace = layout.workspace.real;
  Objection objection = object_to_writing(layout, workspace);
  if (layout.workspace.shape != Shape::folder) objection = "it is not a folder";
  if (objection) {
    return failure(fmt::format(
        "{} cannot be the workspace: {}. Run from a project's folder, or name one with --workspace",
        workspace.string(), *objection));
  }

  for (const auto* places : {&layout.read, &layout.write}) {
    const bool writing = places == &layout.write;
    for (const Place& place : *places) {
      objection = (writing ? object_to_writing : object_to_sharing)(layout, place.real);
      if (!objection) objection = object_to_links(layout, place);
      if (!objection) continue;
      return failure(fmt::format("{} cannot be shared: {}. Change `{}` in the policy's [sandbox]",
                                 place.real.string(), *objection, writing ? "write" : "read"));
    }
  }
  return check_locks(layout);
}

class Planner {
 public:
  explicit Planner(const Layout& layout) : layout_{layout} {}

  MountPlan plan() {
    for (const Place& place : layout_.system) {
      share(Type::system, place);
    }
    add({.type = Type::processes, .at = "/proc"});
    add({.type = Type::devices, .at = "/dev"});
    add({.type = Type::scratch, .at = "/tmp"});
    add({.type = Type::scratch, .at = "/var/tmp"});

    for (const Place& place : layout_.read) {
      share(Type::read, place);
    }
    for (const Place& place : layout_.write) {
      share(Type::write, place);
    }
    share(Type::write, layout_.workspace);

    // Each mount takes time, and a folder that comes first saves those of all that it holds.
    std::vector<Place> toolchains = layout_.toolchains;
    std::ranges::sort(toolchains, {}, &Place::real);
    for (const Place& place : toolchains) {
      share_toolchain(place);
    }

    home_ = replace_homes();
    protect();
    for (const Substitute& substitute : layout_.substitutes) {
      put(substitute);
    }
    recreate_links();
    return {.mounts = moved(in_order()),
            .pinned_links = {pinned_links_.begin(), pinned_links_.end()},
            .home = home_,
            .kept_home = layout_.kept_home,
            .frozen_files = frozen_files_,
            .moved = layout_.moved};
  }

 private:
  void add(Mount mount) {
    const Path at = mount.at;
    mounts_.insert_or_assign(at, std::move(mount));
  }

  /// The deepest mount that holds the path. The root is an empty folder.
  [[nodiscard]] const Mount& holder_of(const Path& path) const {
    for (const auto& [at, mount] : std::views::reverse(mounts_)) {
      if (within(path, at)) return mount;
    }
    return root_;
  }

  [[nodiscard]] Type backing(const Path& path) const { return holder_of(path).type; }

  void share(Type type, const Place& place) {
    if (place.shape == Shape::missing) return;
    links_.insert(links_.end(), place.links.begin(), place.links.end());
    if (type == Type::system && backing(place.real) == Type::system) return;
    add({.type = type, .at = place.real, .shape = place.shape});
  }

  void share_toolchain(const Place& place) {
    const auto holds_home = [&](const Place& home) { return within(home.real, place.real); };
    if (object_to_sharing(layout_, place.real) || std::ranges::any_of(layout_.homes, holds_home)) {
      return;
    }

    // The sandbox's home will cover a share that holds the real one.
    const Path& holder = holder_of(place.real).at;
    const bool covered = std::ranges::any_of(layout_.homes, [&](const Place& home) {
      return within(place.real, home.real) && !within(holder, home.real);
    });
    if (covered || !from_host(backing(place.real))) {
      share(Type::read, place);
    } else {
      links_.insert(links_.end(), place.links.begin(), place.links.end());
    }
  }

  void cover(const Place& place) {
    if (place.shape == Shape::missing || !from_host(backing(place.real))) return;
    const Type type = place.shape == Shape::folder ? Type::cover_folder : Type::cover_file;
    add({.type = type, .at = place.real, .shape = place.shape});
  }

  /// The sandbox's home takes the real one's path, so that `~/.cargo` means the same on both sides,
  /// unless the policy shares that very folder.
  Path replace_homes() {
    Path home = Path{provided_folder} / "home";
    for (const Place& real : layout_.homes) {
      if (mounts_.contains(real.real)) continue;
      const bool can_mount = real.shape == Shape::folder || !from_host(backing(real.real));
      if (&real == &layout_.homes.front() && can_mount) {
        home = real.real;
        links_.insert(links_.end(), real.links.begin(), real.links.end());
      } else {
        cover(real);
      }
    }
    add({.type = Type::home, .at = home});
    return home;
  }

  void protect() {
    for (const Place& place : layout_.own) {
      cover(place);
    }
    for (const Place& place : layout_.masked) {
      if (!mounts_.contains(place.real)) cover(place);
    }
    for (const Place& place : layout_.frozen) {
      if (place.shape != Shape::missing && backing(place.real) == Type::write) {
        add({.type = Type::read, .at = place.real, .shape = place.shape});
        if (place.shape == Shape::file) frozen_files_.push_back(place.real);
      }
    }

    for (const auto* places : {&layout_.own, &layout_.frozen}) {
      for (const Place& place : *places) {
        for (const Link& link : place.links) {
          if (backing(link.at) == Type::write) pinned_links_.insert(link.at);
        }
      }
    }
  }

  void put(const Substitute& substitute) {
    const Place& place = substitute.place;
    // Making a mount point would leave a file on the host, or fail in a read-only folder.
    if (place.shape != Shape::file && from_host(backing(place.real))) return;
    links_.insert(links_.end(), place.links.begin(), place.links.end());
    add({.type = Type::file,
         .at = place.real,
         .content = substitute.content,
         .shape = Shape::file});
  }

  /// So that a path works inside as it was written, such as /bin on the way to /usr/bin.
  void recreate_links() {
    for (const Link& link : links_) {
      const Type type = backing(link.at);
      if (mounts_.contains(link.at) || (type != Type::scratch && type != Type::home)) continue;
      add({.type = Type::link, .at = link.at, .content = link.target, .shape = Shape::file});
    }
  }

  /// The folders between a writable share and what is mounted or pinned beneath it. Renaming one
  /// would free the protected path for something else.
  [[nodiscard]] std::set<Path> folders_to_pin(const Path& share) const {
    std::set<Path> folders;
    const auto climb = [&](const Path& from) {
      if (from == share || !within(from, share)) return;
      for (Path folder = from.parent_path(); folder != share; folder = folder.parent_path()) {
        if (holder_of(folder).at == share) folders.insert(folder);
      }
    };
    std::ranges::for_each(std::views::keys(mounts_), climb);
    std::ranges::for_each(pinned_links_, climb);
    return folders;
  }

  /// Linux does not rename or remove a mount point, even one that another mount covers. So folders
  /// are pinned in a first copy of their share, and a second copy goes on top, in which files move
  /// between them as on any one file system.
  /// It takes the files' contents, which are large.
  [[nodiscard]] std::vector<Mount> in_order() {
    std::vector<Mount> ordered;
    for (auto& [at, mount] : mounts_) {
      const bool lasts = mount.type == Type::write || is_kept_home(mount);
      const auto pins = lasts ? folders_to_pin(at) : std::set<Path>{};
      if (!pins.empty()) ordered.push_back(mount);
      for (const Path& folder : std::views::reverse(pins)) {
        const Path source =
            mount.type == Type::write ? folder : translate(folder, {{at, layout_.kept_home}});
        ordered.push_back({.type = Type::scratch, .at = folder, .source = source});
      }
      std::string content = std::exchange(mount.content, {});
      ordered.emplace_back(mount).content = std::move(content);
    }
    for (Mount& mount : ordered) {
      mount.in_home = is_kept_home(holder_of(mount.at.parent_path()));
    }
    return ordered;
  }

  /// A moved share takes all that is mounted in it along, so it is protected as before. Where some
  /// other share still shows it at the host's path, its mounts stay there too.
  [[nodiscard]] std::vector<Mount> moved(std::vector<Mount> mounts) const {
    if (layout_.moved.empty()) return mounts;

    std::vector<Mount> ordered;
    std::map<Path, std::vector<Mount>> by_target;
    for (const Mount& mount : mounts) {
      bool stays = true;
      bool outermost = true;
      for (const auto& [from, to] : layout_.moved) {
        if (!within(mount.at, from)) continue;
        if (std::exchange(outermost, false)) stays = from_host(backing(from.parent_path()));
        Mount& copy = by_target[to].emplace_back(mount);
        copy.at = translate(mount.at, {{from, to}});
        if (from_host(mount.type)) copy.source = mount.at;
        copy.in_home = false;
      }
      if (stays) ordered.push_back(mount);
    }
    for (const auto& [target, copies] : by_target) {
      ordered.insert(ordered.end(), copies.begin(), copies.end());
    }
    return ordered;
  }

  [[nodiscard]] bool is_kept_home(const Mount& mount) const {
    return mount.type == Type::home && !layout_.kept_home.empty();
  }

  const Layout& layout_;
  /// A folder sorts before what it holds.
  std::map<Path, Mount> mounts_;
  std::vector<Link> links_;
  std::set<Path> pinned_links_;
  std::vector<Path> frozen_files_;
  Path home_;
  Mount root_{.type = Type::scratch, .at = "/"};
};

}  // namespace

Result<MountPlan> plan_mounts(const Layout& layout) {
  return check_layout(layout).map([&] { return Planner{layout}.plan(); });
}

}  // namespace tipstaff::sandbox
