#include "adapters/skills/acceptances.hpp"

#include <fmt/core.h>

#include "adapters/os/files.hpp"
#include "kernel/base/sha256.hpp"

namespace tipstaff::skills {

Acceptances::Acceptances(const os::Home& home, const Digest& content)
    : folder_{home.root / "accepted" / hex(content)} {}

bool Acceptances::has(const SkillFinding& finding) const {
  std::error_code unreadable;
  return std::filesystem::exists(mark_of(finding), unreadable);
}

Result<void> Acceptances::add(const SkillFinding& finding) const {
  return os::make_private_folder(folder_.parent_path().parent_path())
      .and_then([&] { return os::make_private_folder(folder_); })
      .and_then([&] { return os::write_private_file(mark_of(finding), ""); });
}

Result<void> Acceptances::remove(const SkillFinding& finding) const {
  std::error_code error;
  std::filesystem::remove(mark_of(finding), error);
  if (!error) return {};
  return failure(fmt::format("removing {}: {}", mark_of(finding).string(), error.message()));
}

std::filesystem::path Acceptances::mark_of(const SkillFinding& finding) const {
  return folder_ / fmt::format("{}.{}.{}", finding.rule, hex(sha256(finding.file)), finding.line);
}

}  // namespace tipstaff::skills
