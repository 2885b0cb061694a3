#include "adapters/sandbox/git_sweep.hpp"

#include <fmt/core.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "adapters/os/files.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::sandbox {
namespace {

bool matches_any(const std::string& text, std::initializer_list<const char*> patterns) {
  return std::ranges::any_of(
      patterns, [&](const char* pattern) { return ::fnmatch(pattern, text.c_str(), 0) == 0; });
}

/// A folder's mode could hide its entries from the sweep, or keep them from being renamed.
void open_up(const Path& folder) {
  struct stat status{};
  if (::lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
      (status.st_mode & S_IRWXU) != S_IRWXU) {
    ::chmod(folder.c_str(), status.st_mode | S_IRWXU);
  }
}

}  // namespace

void GitSweep::visit_work_tree(const Path& work_tree) {
  if (!git::is_taken(work_tree / ".git")) return;
  const Place place = locate(work_tree);
  if (!stays_inside(place) || !visited_.insert(place.real / ".git/").second) return;

  const Place repository = git::repository_of(place.real);
  if (!stays_inside(repository)) {
    if (!guarded_work_trees_.contains(place.real)) set_aside(place.real / ".git");
    return;
  }

  visit_repository(repository.real);
  for (const Path& submodule : git::submodules_of(place.real, repository.real)) {
    visit_work_tree(submodule);
  }
}

void GitSweep::visit_repository(const Path& repository) {
  const Place place = locate(repository);
  if (!stays_inside(place)) return set_aside(repository);
  const Path& real = place.real;
  if (!visited_.insert(real).second) return;
  open_up(real);

  const Place common = git::common_of(real);
  if (!guarded_repositories_.contains(real)) {
    if (!stays_inside(common)) set_aside(real / "commondir");
    disarm_hooks(real / "hooks");
    disarm_config(real / "config");
    disarm_config(real / "config.worktree");
  }
  if (stays_inside(common)) visit_repository(common.real);

  for (const char* name : {"modules", "worktrees"}) {
    if (stays_inside(locate(real / name))) open_up(real / name);
  }
  for (const Path& inner : git::repositories_inside(real)) {
    visit_repository(inner);
  }
}

void GitSweep::set_aside(const Path& path) {
  const Place folder = locate(path.parent_path());
  if (!git::is_taken(path) || !stays_inside(folder)) return;
  open_up(folder.real);

  const Path planted = folder.real / path.filename();
  Path aside = planted.string() + ".untrusted";
  if (git::is_taken(aside)) aside += "-" + hex(os::random_bytes(3));

  const std::string name = text::printable(planted.native());
  if (std::rename(planted.c_str(), aside.c_str()) == 0) {
    deeds_.push_back(fmt::format("git on the host would run or follow {}, so it is now {}", name,
                                 text::printable(aside.filename().native())));
  } else {
    const std::string cause = std::strerror(errno);
    deeds_.push_back(fmt::format("remove {} before you use git here: {}", name, cause));
  }
}

void GitSweep::disarm_hooks(const Path& folder) {
  open_up(folder);
  const auto is_sample = [](const Path& hook) { return hook.extension() == ".sample"; };
  if (!locate(folder).links.empty() || !std::ranges::all_of(git::entries_of(folder), is_sample)) {
    set_aside(folder);
  }
}

void GitSweep::disarm_config(const Path& file) {
  std::error_code unreachable;
  if (!std::filesystem::is_regular_file(std::filesystem::symlink_status(file, unreachable))) {
    return set_aside(file);
  }

  auto settings = git::settings_of(file);
  const auto is_live = [this](const git::Setting& setting) { return !is_inert(setting); };
  if (settings && std::erase_if(*settings, is_live) == 0) return;

  set_aside(file);
  if (!settings || git::is_taken(file)) return;
  const auto written = os::write_private_file(file, git::format_settings(*settings));
  deeds_.back() += written ? ". Its harmless settings are kept" : ". " + written.error();
}

/// Git has too many settings that name a program to list them, so this lists those that do not.
bool GitSweep::is_inert(const git::Setting& setting) const {
  const auto& [key, value, file] = setting;
  if (key == "core.worktree") return stays_inside(locate(file.parent_path() / value));
  // Pushing to a folder runs the hooks that are there.
  if (matches_any(key, {"remote.*.url", "remote.*.pushurl", "submodule.*.url"})) {
    return matches_any(value, {"https://*", "http://*", "ssh://*", "git://*"}) ||
           (value.starts_with("git@") && value.find(':') < value.find('/'));
  }
  if (matches_any(key, {"branch.*.remote"})) return value.find('/') == std::string::npos;

  return matches_any(key, {"core.repositoryformatversion",
                           "core.filemode",
                           "core.bare",
                           "core.logallrefupdates",
                           "core.ignorecase",
                           "core.symlinks",
                           "core.autocrlf",
                           "core.sparsecheckout*",
                           "extensions.objectformat",
                           "extensions.refstorage",
                           "extensions.worktreeconfig",
                           "user.name",
                           "user.email",
                           "remote.*.fetch",
                           "remote.*.tagopt",
                           "remote.*.promisor",
                           "remote.*.partialclonefilter",
                           "branch.*.merge",
                           "branch.*.rebase",
                           "submodule.*active",
                           "init.defaultbranch",
                           "pull.rebase",
                           "commit.gpgsign"});
}

/// A link that lies outside, such as /proc/self/cwd, may lead elsewhere when git follows it.
bool GitSweep::stays_inside(const Place& place) const {
  const auto inside = [this](const Path& path) {
    return std::ranges::any_of(writable_, [&](const Path& folder) { return within(path, folder); });
  };
  return place.shape == Shape::folder && inside(place.real) &&
         std::ranges::all_of(place.links, inside, &Link::at);
}

}  // namespace tipstaff::sandbox
