#include "adapters/sandbox/git_files.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <sstream>

#include "adapters/os/files.hpp"
#include "adapters/sandbox/process.hpp"
#include "kernel/base/limits.hpp"

namespace tipstaff::sandbox::git {
namespace {

/// Only commands that run nothing which a repository names.
std::optional<std::string> ask_git(std::vector<std::string> arguments,
                                   std::vector<std::string> environment = {}) {
  const auto program = find_system_program("git");
  if (!program) return std::nullopt;
  arguments.insert(arguments.begin(), {*program, "-c", "core.fsmonitor=false"});
  // No transport is allowed, so a missing object is never fetched.
  environment.emplace_back("GIT_ALLOW_PROTOCOL=");
  return output_of(std::move(arguments), std::move(environment));
}

std::vector<Setting> parse_settings(const std::string& listing, const Path& folder) {
  constexpr std::string_view from_file = "file:";
  std::vector<Setting> settings;
  std::istringstream fields{listing};
  for (std::string origin, entry;
       std::getline(fields, origin, '\0') && std::getline(fields, entry, '\0');) {
    if (!origin.starts_with(from_file)) continue;
    const auto end = entry.find('\n');
    settings.push_back({.key = entry.substr(0, end),
                        .value = end == std::string::npos ? "true" : entry.substr(end + 1),
                        .file = folder / origin.substr(from_file.size())});
  }
  return settings;
}

std::string in_quotes(std::string_view text) {
  std::string escaped = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\' || letter == '\n') escaped += '\\';
    escaped += letter == '\n' ? 'n' : letter;
  }
  return escaped + '"';
}

}  // namespace

std::vector<Setting> settings_in(const Path& folder, const Environment& host) {
  std::vector<std::string> environment;
  for (const char* name : {"HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"}) {
    if (host.contains(name)) environment.push_back(fmt::format("{}={}", name, host.at(name)));
  }
  const auto listing =
      ask_git({"-C", folder, "config", "--list", "--show-origin", "-z"}, std::move(environment));
  return parse_settings(listing.value_or(""), folder);
}

std::optional<std::vector<Setting>> settings_of(const Path& file) {
  const auto listing =
      ask_git({"-C", "/", "config", "--file", file, "--list", "--show-origin", "-z"});
  if (!listing) return std::nullopt;
  return parse_settings(*listing, "/");
}

std::string format_settings(const std::vector<Setting>& settings) {
  std::string text;
  for (const auto& [key, value, file] : settings) {
    const auto first = key.find('.');
    const auto last = key.rfind('.');
    const std::string subsection =
        first == last ? "" : " " + in_quotes(key.substr(first + 1, last - first - 1));
    text += fmt::format("[{}{}]\n\t{} = {}\n", key.substr(0, first), subsection,
                        key.substr(last + 1), in_quotes(value));
  }
  return text;
}

Place follow_pointer(const Path& file, std::string_view prefix) {
  std::string text = content_of(file);
  text.erase(text.find_last_not_of("\r\n") + 1);
  if (text.empty() || !text.starts_with(prefix) || text.find('\0') != std::string::npos) return {};
  return locate(file.parent_path() / text.substr(prefix.size()));
}

Place repository_of(const Path& work_tree) {
  Place entry = locate(work_tree / ".git");
  return entry.shape == Shape::file ? follow_pointer(work_tree / ".git", "gitdir: ") : entry;
}

Place common_of(const Path& repository) {
  const Path pointer = repository / "commondir";
  return is_taken(pointer) ? follow_pointer(pointer) : locate(repository);
}

std::vector<Path> submodules_of(const Path& work_tree, const Path& repository) {
  // Most indexes hold no submodule's mode, 0160000, and then starting git is not worth its time.
  constexpr std::string_view submodule_mode{"\0\0\xe0\0", 4};
  const std::string index = content_of(repository / "index");
  const auto is_split = [](const Path& entry) {
    return entry.filename().native().starts_with("sharedindex.");
  };
  if (!index.empty() && index.find(submodule_mode) == std::string::npos &&
      std::ranges::none_of(entries_of(repository), is_split)) {
    return {};
  }
  if (!is_taken(repository / "index")) return {};

  std::istringstream rows{
      ask_git({"-C", work_tree, "--git-dir", repository, "ls-files", "--stage", "-z"})
          .value_or("")};
  std::vector<Path> folders;
  for (std::string row; std::getline(rows, row, '\0');) {
    if (row.starts_with("160000 ")) folders.push_back(work_tree / row.substr(row.find('\t') + 1));
  }
  return folders;
}

std::vector<Path> repositories_inside(const Path& repository) {
  std::vector<Path> found = entries_of(repository / "worktrees");
  // A submodule's name may have slashes in it.
  for (std::vector<Path> ahead = entries_of(repository / "modules"); !ahead.empty();) {
    const Path folder = std::move(ahead.back());
    ahead.pop_back();
    std::error_code vanished;
    if (is_taken(folder / "HEAD") || std::filesystem::is_symlink(folder, vanished)) {
      found.push_back(folder);
    } else {
      std::ranges::move(entries_of(folder), std::back_inserter(ahead));
    }
  }
  return found;
}

std::string content_of(const Path& file) {
  std::error_code unreachable;
  if (!std::filesystem::is_regular_file(file, unreachable)) return "";
  return os::read_file(file, 64 * mebibyte).value_or("");
}

std::vector<Path> entries_of(const Path& folder) {
  std::error_code unreadable;
  return {std::filesystem::directory_iterator{folder, unreadable}, {}};
}

bool is_taken(const Path& path) {
  struct stat status{};
  return ::lstat(path.c_str(), &status) == 0;
}

}  // namespace tipstaff::sandbox::git
