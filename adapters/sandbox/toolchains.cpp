#include "adapters/sandbox/toolchains.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>
#include <sstream>

namespace tipstaff::sandbox {
namespace {

Path variable_path(const Environment& host, const std::string& name) {
  const auto found = host.find(name);
  return found == host.end() ? Path{} : Path{found->second};
}

bool is_there(const Path& path) {
  return ::access(path.c_str(), F_OK) == 0;
}

class ToolchainFinder {
 public:
  ToolchainFinder(const Environment& host, const std::vector<Place>& untrusted)
      : host_{host}, untrusted_{untrusted}, home_{locate(variable_path(host, "HOME")).real} {}

  std::vector<Place> find() {
    for (const Path& folder : program_folders(host_)) {
      const Place place = locate(folder);
      if (!is_trusted(place) || place.real.filename() != folder.filename()) continue;
      if (is_there(folder / "rustup")) add_rustup();
      if (is_system(place.real)) {
        found_.push_back(place);
      } else if (add_installation(folder)) {
        add_linked_programs(folder);
      }
    }
    return std::move(found_);
  }

 private:
  [[nodiscard]] bool is_system(const Path& path) const {
    return !within(path, home_) && (within(path, "/usr") || within(path, "/nix/store"));
  }

  [[nodiscard]] bool is_trusted(const Place& place) const {
    return place.shape != Shape::missing && std::ranges::none_of(untrusted_, [&](const Place& bad) {
             const auto in_it = [&](const Link& link) { return within(link.at, bad.real); };
             return within(place.real, bad.real) || std::ranges::any_of(place.links, in_it);
           });
  }

  /// A part that is a link out of its toolchain could lead anywhere.
  void add_parts(const Path& root, std::initializer_list<Path> parts) {
    const Path real_root = locate(root).real;
    for (const Path& part : parts) {
      if (!is_there(root / part)) continue;
      Place place = locate(root / part);
      if (is_trusted(place) && within(place.real, real_root)) found_.push_back(std::move(place));
    }
  }

  void add_rustup() {
    const Path chosen = variable_path(host_, "RUSTUP_HOME");
    const Path root = chosen.is_absolute() ? chosen : variable_path(host_, "HOME") / ".rustup";
    if (seen_.insert(root).second) add_parts(root, {"toolchains", "settings.toml"});
  }

  /// False when it was there already.
  bool add_installation(const Path& programs) {
    if (!seen_.insert(programs).second) return false;
    found_.push_back(locate(programs));

    const Path root = programs.parent_path();
    const Path real_root = locate(root).real;
    if (within(home_, real_root)) return true;

    if (programs.filename() == "shims") {
      // pyenv, rbenv, nodenv, asdf, mise.
      add_parts(root, {"bin", "lib", "libexec", "plugins", "pyenv.d", "rbenv.d", "versions",
                       "version", "installs"});
    } else if (real_root == home_ / ".local") {
      // Its `share` and `state` hold every application's data, keyrings included.
      add_parts(root, {"lib"});
    } else {
      add_parts(root, {"lib", "lib64", "libexec", "include", "share", "pyvenv.cfg"});
      if (is_there(root / "lib/modules")) add_parts(root, {"conf", "jmods", "release"});  // Java
      if (is_there(root / "bin/m2.conf")) add_parts(root, {"boot", "conf/logging"});      // Maven
      if (is_there(root / "pkg/tool")) add_parts(root, {"pkg", "src", "go.env", "VERSION"});  // Go
    }
    return true;
  }

  /// Installers such as pipx leave only a link on $PATH.
  void add_linked_programs(const Path& folder) {
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator{folder, unreadable}) {
      if (!entry.is_symlink(unreadable)) continue;
      Place program = locate(entry.path());
      const auto holds_it = [&](const Place& found) { return within(program.real, found.real); };
      if (program.shape != Shape::file || !is_trusted(program) || is_system(program.real) ||
          std::ranges::any_of(found_, holds_it) || ::access(program.real.c_str(), X_OK) != 0) {
        continue;
      }

      const Path parent = program.real.parent_path();
      if (parent.filename() == "bin") add_installation(parent);
      found_.push_back(std::move(program));
    }
  }

  const Environment& host_;
  const std::vector<Place>& untrusted_;
  Path home_;
  std::set<Path> seen_;
  std::vector<Place> found_;
};

}  // namespace

std::vector<Path> program_folders(const Environment& host) {
  std::istringstream entries{variable_path(host, "PATH").string() + ":" +
                             (variable_path(host, "JAVA_HOME") / "bin").string()};
  std::vector<Path> folders;
  for (std::string entry; std::getline(entries, entry, ':');) {
    entry.erase(entry.find_last_not_of('/') + 1);
    const Path folder = entry;
    const Path name = folder.filename();
    if (folder.is_absolute() && (name == "bin" || name == "sbin" || name == "shims")) {
      folders.push_back(folder);
    }
  }
  return folders;
}

std::vector<Place> find_toolchains(const Environment& host, const std::vector<Place>& untrusted) {
  return ToolchainFinder{host, untrusted}.find();
}

}  // namespace tipstaff::sandbox
