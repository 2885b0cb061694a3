// Reads skills, screens them, and marks what a person has accepted.
#pragma once

#include <string>
#include <vector>

#include "adapters/skills/folders.hpp"
#include "kernel/skill/screen.hpp"

namespace tipstaff::skills {

struct Screened {
  /// Its folder or, for a file that was screened alone, that file.
  Path path;
  /// Its own, or else its folder's. Safe to print.
  std::string name;
  skill::Report report;
  bool alone = false;

  /// Where one of its files is, as the user would name it.
  [[nodiscard]] Path path_of(const std::string& file) const { return alone ? path : path / file; }
};

Screened screen_files(const Path& folder, const std::vector<skill::File>& files);

/// A skill's folder, a folder with skills below it, or one file.
Result<std::vector<Screened>> screen_path(const Path& path);

}  // namespace tipstaff::skills
