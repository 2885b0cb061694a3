#include "tools/skill/screening.hpp"

#include <fmt/core.h>

#include "adapters/os/files.hpp"
#include "adapters/skills/acceptances.hpp"
#include "kernel/text/printable.hpp"
#include "tools/daemon/limit_settings.hpp"

namespace tipstaff::skills {
namespace {

Result<std::vector<Screened>> screen_alone(const Path& path) {
  auto content = os::read_file(path, daemon::limits_here().package_size);
  if (!content) return failure(content.error());

  const bool is_main = path.extension() == ".md" || content->starts_with("---");
  const std::string name{is_main ? skill::main_file : path.filename().native()};
  Screened screened = screen_files(path.parent_path(), {{name, std::move(*content)}});
  screened.path = path;
  screened.alone = true;
  return std::vector{std::move(screened)};
}

}  // namespace

Screened screen_files(const Path& folder, const std::vector<skill::File>& files) {
  Screened screened{.path = folder, .report = skill::screen(files)};
  screened.name = screened.report.manifest.name;
  if (screened.name.empty()) {
    const Path whole = std::filesystem::absolute(folder / ".").lexically_normal();
    screened.name = text::printable(whole.parent_path().filename().native());
  }

  if (const auto home = os::find_home()) {
    const Acceptances accepted{*home, screened.report.content};
    for (skill::Finding& finding : screened.report.findings) {
      finding.accepted = accepted.has(finding);
    }
  }
  return screened;
}

Result<std::vector<Screened>> screen_path(const Path& path) {
  if (std::error_code missing; !std::filesystem::is_directory(path, missing)) {
    return screen_alone(path);
  }
  const auto folders = find_skill_folders(path);
  if (!folders) return failure(folders.error());
  if (folders->empty()) return failure("there is no SKILL.md in or below " + path.string());

  const Limits limits = daemon::limits_here();
  std::vector<Screened> all;
  for (const Path& folder : *folders) {
    const auto files = read_folder(folder, limits);
    if (!files) {
      return failure(fmt::format("{}: {}", text::printable(folder.native()), files.error()));
    }
    all.push_back(screen_files(folder, *files));
  }
  return all;
}

}  // namespace tipstaff::skills
