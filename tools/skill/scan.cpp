// `tipstaff skill scan` and `accept`, which need no daemon.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "adapters/skills/acceptances.hpp"
#include "adapters/skills/repository.hpp"
#include "kernel/text/printable.hpp"
#include "tools/daemon/limit_settings.hpp"
#include "tools/skill/commands.hpp"
#include "tools/skill/reports.hpp"

namespace tipstaff::skills {
namespace {

bool is_named(const SkillFinding& finding, const std::string& typed) {
  const std::string whole = fmt::format("{}:{}:{}:", finding.rule, finding.file, finding.line);
  return whole.starts_with(typed + ":");
}

/// A sync leaves out the files that git ignores, so it may know the skill by another hash.
std::optional<Digest> committed_hash(const Screened& screened) {
  if (screened.alone) return std::nullopt;
  const Path folder = std::filesystem::canonical(screened.path);
  const auto files = Repository::read(folder).and_then([&](const Repository& repository) {
    return repository.files_of(folder, daemon::limits_here());
  });
  return files ? std::optional{skill::content_hash(*files)} : std::nullopt;
}

}  // namespace

Result<int> scan_skills(const Options& options) {
  const auto all = screen_path(options.path);
  if (!all) return failure(all.error());
  fmt::print("{}", options.sarif  ? scan_sarif(*all)
                   : options.json ? scan_json(*all)
                                  : scan_text(*all));

  const skill::Verdict verdict = worst_of(*all).report.verdict();
  if (verdict == skill::Verdict::approve) return 0;
  return verdict == skill::Verdict::review ? 2 : 3;
}

Result<int> accept_findings(const Options& options) {
  if (std::getenv("TIPSTAFF_TOKEN") != nullptr || std::getenv("TIPSTAFF_API") != nullptr) {
    return failure("only a person accepts a finding, and not with a token or from a sandbox");
  }
  const auto home = os::find_home();
  const auto all = screen_path(options.path);
  if (!home || !all) return failure(home ? all.error() : home.error());
  if (all->size() > 1) return failure("name one skill's folder: that one holds several");

  const Screened& screened = all->front();
  std::vector<SkillFinding> chosen;
  for (const std::string& typed : options.findings) {
    const std::size_t before = chosen.size();
    std::ranges::copy_if(screened.report.findings, std::back_inserter(chosen),
                         [&](const SkillFinding& one) { return is_named(one, typed); });
    if (chosen.size() > before) continue;
    return failure(fmt::format("{} has no finding {}. See: tipstaff skill scan {}", screened.name,
                               text::quote(typed), options.path));
  }

  const Digest& content = screened.report.content;
  for (const Digest& hash : {content, committed_hash(screened).value_or(content)}) {
    const Acceptances accepted{*home, hash};
    for (const SkillFinding& finding : chosen) {
      const auto noted = options.undo ? accepted.remove(finding) : accepted.add(finding);
      if (!noted) return failure(noted.error());
    }
  }
  return screen_path(options.path).map([&](const std::vector<Screened>& again) {
    fmt::print("{}", options.json ? scan_json(again) : scan_text(again));
    return 0;
  });
}

}  // namespace tipstaff::skills
