// Reads git's files the way git does. An agent may have written any of them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "adapters/sandbox/spec.hpp"

namespace tipstaff::sandbox::git {

struct Setting {
  /// As git gives it: "section.name" or "section.subsection.name", in lower case at both ends.
  std::string key;
  std::string value;
  Path file;
};

/// The settings that git would use in `folder`, from all of its files.
std::vector<Setting> settings_in(const Path& folder, const Environment& host);

/// The settings of one file alone. Empty when git cannot read it.
std::optional<std::vector<Setting>> settings_of(const Path& file);

/// The text of a configuration file that holds these settings.
std::string format_settings(const std::vector<Setting>& settings);

/// The repository that a work tree's `.git` is, or names.
Place repository_of(const Path& work_tree);

/// The repository that holds the configuration and hooks: the same one, unless it has `commondir`.
Place common_of(const Path& repository);

/// Where a file that holds one path leads, from the folder that it is in.
Place follow_pointer(const Path& file, std::string_view prefix = "");

/// The folders that a work tree's index lists as submodules. `git status` runs git in each.
std::vector<Path> submodules_of(const Path& work_tree, const Path& repository);

/// The repositories of linked work trees and of submodules that are kept inside this one.
std::vector<Path> repositories_inside(const Path& repository);

/// A regular file's content, and nothing for anything else or for a huge one.
std::string content_of(const Path& file);

/// Nothing when it is no folder.
std::vector<Path> entries_of(const Path& folder);

/// Whether anything has that name, even a link that leads nowhere.
bool is_taken(const Path& path);

}  // namespace tipstaff::sandbox::git
