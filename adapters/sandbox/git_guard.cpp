#include "adapters/sandbox/git_guard.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cctype>

#include "adapters/sandbox/git_sweep.hpp"
#include "adapters/sandbox/mount_plan.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::sandbox {
namespace {

Path setting_path(const std::string& value, const Path& base, const Environment& host) {
  if (value.starts_with("~/") && host.contains("HOME")) return host.at("HOME") + value.substr(1);
  return base / value;
}

bool looks_bare(const Path& folder) {
  return git::is_taken(folder / "HEAD") &&
         (git::is_taken(folder / "objects") || git::is_taken(folder / "commondir"));
}

/// The workspace, and the folders directly in it.
std::vector<Path> top_folders(const Path& workspace) {
  std::vector<Path> folders{workspace};
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator{workspace, error}) {
    if (entry.is_directory(error)) folders.push_back(entry.path());
  }
  return folders;
}

std::optional<Path> enclosing_work_tree(Path folder) {
  for (; folder.has_relative_path(); folder = folder.parent_path()) {
    if (git::is_taken(folder / ".git")) return folder;
  }
  return std::nullopt;
}

bool may_name_files(const Path& config) {
  std::string text = git::content_of(config);
  std::ranges::transform(text, text.begin(), [](unsigned char letter) {
    return static_cast<char>(std::tolower(letter));
  });
  return text.find("include") != std::string::npos || text.find("hookspath") != std::string::npos;
}

/// It takes the place of the system's file, so that every other one can override it.
std::string identity_config(std::vector<git::Setting> settings) {
  std::erase_if(settings, [](const git::Setting& setting) {
    return setting.key != "user.name" && setting.key != "user.email" &&
           setting.key != "init.defaultbranch";
  });
  settings.insert(settings.begin(), {.key = "include.path", .value = "/etc/gitconfig"});
  return git::format_settings(settings);
}

bool has_user_config(const Environment& host) {
  const auto in_home = [&](const char* name) {
    return git::is_taken(setting_path(name, "/", host));
  };
  return in_home("~/.gitconfig") || in_home("~/.config/git/config") ||
         host.contains("XDG_CONFIG_HOME") || host.contains("GIT_CONFIG_GLOBAL");
}

/// A `.git` file may have been written to get at some other repository. So the repository must
/// itself say that this is its work tree, as a linked work tree's and a submodule's do.
bool points_back(const Path& repository, const Path& work_tree) {
  if (repository.parent_path().filename() == "worktrees") {
    return git::follow_pointer(repository / "gitdir").real == work_tree / ".git" &&
           git::common_of(repository).real == repository.parent_path().parent_path();
  }
  const auto settings = git::settings_of(repository / "config");
  return settings && !git::is_taken(repository / "commondir") &&
         std::ranges::any_of(*settings, [&](const git::Setting& setting) {
           return setting.key == "core.worktree" &&
                  locate(repository / setting.value).real == work_tree;
         });
}

}  // namespace

GitGuard::GitGuard(Spec& spec)
    : host_{spec.host}, workspace_{locate(spec.workspace).real}, writable_{workspace_} {
  for (const Path& path : spec.write) {
    writable_.push_back(locate(path).real);
  }
  share_outer_repository(spec);

  const auto settings =
      has_user_config(host_) ? git::settings_in(workspace_, host_) : std::vector<git::Setting>{};
  spec.files[Path{provided_folder} / "gitconfig"] = identity_config(settings);

  // A repository around the workspace may keep its hooks in it.
  if (const auto top = enclosing_work_tree(workspace_)) {
    guard_settings(*top, settings);
    if (*top != workspace_) guard_settings(*top, git::settings_in(*top, host_));
  }
  for (const Path& folder : top_folders(workspace_)) {
    guard_work_tree(folder);
    if (looks_bare(folder)) guard_repository(folder);
  }
  spec.frozen.insert(spec.frozen.end(), frozen_.begin(), frozen_.end());
}

Result<void> GitGuard::patrol() const {
  const auto planted = std::ranges::find_if(watched_, git::is_taken);
  if (planted == watched_.end()) return {};
  return failure(fmt::format("{} appeared, which git on the host would follow",
                             text::printable(planted->native())));
}

std::vector<std::string> GitGuard::sweep() const {
  GitSweep sweep{writable_, work_trees_, repositories_};
  for (const Path& path : watched_) {
    sweep.set_aside(path);
  }

  for (const Path& folder : top_folders(workspace_)) {
    sweep.visit_work_tree(folder);
    // With `.git` damaged or absent, git takes a folder itself for a repository if it can.
    const Path real = locate(folder).real;
    if (writable(real) && looks_bare(real)) sweep.visit_repository(real);
  }
  return sweep.deeds();
}

void GitGuard::share_outer_repository(Spec& spec) {
  const Place repository = git::repository_of(workspace_);
  if (repository.shape != Shape::folder || writable(repository.real) ||
      !points_back(repository.real, workspace_)) {
    return;
  }
  writable_.push_back(git::common_of(repository.real).real);
  spec.write.push_back(writable_.back());
}

void GitGuard::guard_work_tree(const Path& work_tree) {
  if (!git::is_taken(work_tree / ".git")) return;
  const Path real = locate(work_tree).real;
  if (!writable(real) || !work_trees_.insert(real).second) return;

  // A `.git` folder stays writable, and is held in place by what is frozen inside it.
  const Place repository = git::repository_of(real);
  frozen_.insert(locate(real / ".git").shape == Shape::folder ? real / ".git/config"
                                                              : real / ".git");
  if (repository.shape != Shape::folder) return;

  const Place common = git::common_of(repository.real);
  guard_repository(repository.real);
  if (common.shape == Shape::folder) guard_repository(common.real);
  if (may_name_files(common.real / "config") ||
      may_name_files(repository.real / "config.worktree")) {
    guard_settings(real, git::settings_in(real, host_));
  }
  for (const Path& submodule : git::submodules_of(real, repository.real)) {
    guard_work_tree(submodule);
  }
}

void GitGuard::guard_repository(const Path& repository) {
  const Place place = locate(repository);
  if (place.shape != Shape::folder || !writable(place.real) ||
      !repositories_.insert(place.real).second) {
    return;
  }

  guard_name(repository / "commondir");
  guard_name(repository / "config.worktree");
  if (git::is_taken(repository / "commondir")) {
    guard_name(repository / "gitdir");
  } else {
    // Nearly every repository has this folder, and tools expect to be able to make it.
    ::mkdir((repository / "hooks").c_str(), ACCESSPERMS);
    guard_name(repository / "config");
    guard_hooks(repository / "hooks");
  }

  for (const Path& inner : git::repositories_inside(repository)) {
    guard_repository(inner);
  }
}

void GitGuard::guard_settings(const Path& work_tree, const std::vector<git::Setting>& settings) {
  for (const auto& [key, value, file] : settings) {
    if (key == "core.hookspath" && !value.empty()) {
      guard_hooks(setting_path(value, work_tree, host_));
    } else if (key.starts_with("include") && key.ends_with(".path")) {
      guard_name(setting_path(value, file.parent_path(), host_));
    }
  }
}

void GitGuard::guard_hooks(const Path& folder) {
  if (locate(folder).real == workspace_) return;
  guard_name(folder);
  for (const Path& hook : git::entries_of(folder)) {
    std::error_code vanished;
    if (std::filesystem::is_symlink(hook, vanished)) guard_name(hook);
  }
}

void GitGuard::guard_name(const Path& path) {
  frozen_.insert(path);
  const Place place = locate(path);
  if (place.shape == Shape::missing && writable(place.real) && !git::is_taken(place.real)) {
    watched_.insert(place.real);
  }
}

bool GitGuard::writable(const Path& real) const {
  return std::ranges::any_of(writable_, [&](const Path& folder) { return within(real, folder); });
}

}  // namespace tipstaff::sandbox
