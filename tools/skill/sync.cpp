// `tipstaff skill sync` and `list`.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <sstream>

#include "adapters/skills/repository.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/render/json.hpp"
#include "kernel/skill/terms.hpp"
#include "kernel/text/printable.hpp"
#include "tools/cli/access.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/workspace_agent.hpp"
#include "tools/daemon/limit_settings.hpp"
#include "tools/skill/commands.hpp"
#include "tools/skill/reports.hpp"

namespace tipstaff::skills {
namespace {

/// What has become of one skill.
struct Standing {
  /// Safe to print, like `detail`.
  std::string name;
  std::string_view status;
  std::string detail;
  /// Set when the gate knows the skill.
  std::optional<gate::Skill> skill;
};

/// By folder.
using Standings = std::map<std::string, Standing>;

struct Owner {
  Path workspace;
  AgentName agent;
};

Result<Owner> find_owner(const Options& options) {
  std::error_code error;
  const Path workspace = std::filesystem::canonical(options.path, error);
  if (error || !std::filesystem::is_directory(workspace)) {
    return failure(fmt::format("the workspace {} is not a folder", options.path));
  }
  return Owner{workspace,
               options.agent ? AgentName{*options.agent} : cli::agent_of_workspace(workspace)};
}

SkillSetup setup_of(const Screened& screened, const Path& workspace) {
  const skill::Report& report = screened.report;
  SkillSetup setup{.name = screened.name,
                   .description = report.manifest.description,
                   .workspace = workspace,
                   .folder = screened.path,
                   .content = report.content,
                   .needs = report.manifest.needs,
                   .review = report.verdict() == skill::Verdict::review};
  std::set<std::pair<std::string, bool>> shown;
  for (const SkillFinding& finding : report.findings) {
    if (!shown.emplace(finding.rule, finding.accepted).second) continue;
    setup.findings.push_back(finding);
    setup.findings.back().file = text::printable(finding.file, 300);
  }
  return setup;
}

/// Why the skill is not offered, if it is not.
std::optional<Standing> obstacle_to(const Screened& screened) {
  if (screened.report.verdict() == skill::Verdict::reject) {
    return Standing{screened.name, "rejected",
                    remarks_text(screened) +
                        fmt::format("  If a finding is mistaken: tipstaff skill accept {} RULE\n",
                                    text::printable(screened.path.native()))};
  }
  if (screened.report.manifest.errors.empty()) return std::nullopt;
  return Standing{screened.name, "invalid", remarks_text(screened)};
}

bool is_on_path(const std::string& binary) {
  const char* path = std::getenv("PATH");
  std::istringstream folders{path == nullptr ? "" : path};
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (::access((Path{folder} / binary).c_str(), X_OK) == 0) return true;
  }
  return false;
}

/// A line for each program that the skill requires, and that neither the host nor a step supplies.
std::string lacking_programs(const skill::Manifest& manifest) {
  const auto is_supplied = [&](const std::string& binary) {
    return is_on_path(binary) || std::ranges::any_of(manifest.needs.install, [&](const auto& step) {
             return step.binaries.empty() || std::ranges::count(step.binaries, binary) > 0;
           });
  };
  std::string lines;
  for (const std::string& binary : manifest.binaries) {
    if (!is_supplied(binary))
      lines += fmt::format("  It requires {}, which is not on the PATH.\n", binary);
  }
  if (!manifest.any_binaries.empty() && std::ranges::none_of(manifest.any_binaries, is_supplied)) {
    lines += fmt::format("  It requires one of {}, and none is on the PATH.\n",
                         fmt::join(manifest.any_binaries, ", "));
  }
  return lines;
}

/// What the gate does not know about a skill that is offered.
std::string advice_on(const skill::Manifest& manifest) {
  std::string lines = lacking_programs(manifest);
  for (const auto& [line, message] : manifest.notes) {
    lines += fmt::format("  SKILL.md:{}: {}\n", line, text::printable(message));
  }
  return lines;
}

std::string next_steps(const api::SkillState& state) {
  const gate::Skill& skill = state.skill;
  if (state.pending) {
    return fmt::format(
        "  Answer in the console, or see: tipstaff approvals\n  tipstaff approve {}\n",
        skill.approval.text);
  }
  if (!skill.active) return "  Its request was denied or has expired. A sync asks again.\n";

  std::string lines;
  for (const SecretName& name : skill.missing) {
    lines += fmt::format("  {} is not set yet. See: tipstaff approvals\n", name.text);
  }
  if (skill.installation == gate::Installation::failed) {
    lines += fmt::format("  Its install steps failed, and a sync runs them again: {}\n",
                         text::printable(skill.detail));
  } else if (skill.installation != gate::Installation::none) {
    lines += fmt::format("  Its install steps are {}.\n", name_of(skill.installation));
  }
  return lines;
}

Standing standing_of(const api::SkillState& state) {
  return {.name = text::printable(state.skill.setup.name),
          .status = state.skill.active ? "active"
                    : state.pending    ? "pending"
                                       : "inactive",
          .detail = next_steps(state),
          .skill = state.skill};
}

std::string standing_text(const Standings::value_type& entry) {
  const auto& [folder, standing] = entry;
  const std::string needs = standing.skill ? skill::tally_of(standing.skill->setup.needs) : "";
  const bool flagged = standing.skill && standing.skill->setup.review;
  return fmt::format("{}: {}{}{}  {}\n{}", cli::styled(cli::Style::bold, standing.name),
                     standing.status, flagged ? ", flagged by screening" : "",
                     needs.empty() ? "" : " (" + needs + ")",
                     cli::styled(cli::Style::faint, text::printable(folder)), standing.detail);
}

std::string standing_json(const Standings::value_type& entry) {
  using render::json_string;
  const auto& [folder, standing] = entry;
  const gate::Skill skill = standing.skill.value_or(gate::Skill{});
  std::vector<std::string> missing(skill.missing.size());
  std::ranges::transform(skill.missing, missing.begin(), &SecretName::text);

  return cli::json_with(
      {{"name", json_string(standing.name)},
       {"folder", json_string(folder)},
       {"status", json_string(standing.status)},
       {"detail", json_string(standing.detail)},
       {"approval", standing.status == "pending" ? json_string(skill.approval.text) : "null"},
       {"content", standing.skill ? json_string(hex(skill.setup.content)) : "null"},
       {"needs", standing.skill ? needs_json(skill.setup.needs) : "null"},
       {"missing", cli::json_strings(missing)},
       {"installation", json_string(name_of(skill.installation))}});
}

void print_standings(const Standings& standings, bool json, std::string_view none) {
  std::vector<std::string> entries(standings.size());
  std::ranges::transform(standings, entries.begin(), json ? standing_json : standing_text);
  if (json) return cli::print_json_array(entries);
  fmt::print("{}",
             entries.empty() ? fmt::format("{}\n", none) : fmt::to_string(fmt::join(entries, "")));
}

/// The skills that can be offered. Each of the others gets its whole standing.
std::vector<SkillSetup> screen_committed(const Repository& repository, const Path& workspace,
                                         Standings& standings) {
  std::vector<SkillSetup> offered;
  for (const Path& folder : repository.skill_folders()) {
    const auto files = repository.files_of(folder, daemon::limits_here());
    if (!files) {
      standings[folder] = {text::printable(folder.filename().native()), "unsettled",
                           fmt::format("  It is inactive: {}\n", text::printable(files.error()))};
      continue;
    }
    const Screened screened = screen_files(folder, *files);
    if (auto obstacle = obstacle_to(screened)) {
      standings[folder] = std::move(*obstacle);
    } else {
      offered.push_back(setup_of(screened, workspace));
      standings[folder].detail = advice_on(screened.report.manifest);
    }
  }
  return offered;
}

}  // namespace

Result<int> sync_skills(const Options& options) {
  const auto owner = find_owner(options);
  const auto repository = owner.map(&Owner::workspace).and_then(Repository::read);
  if (!repository) return failure(repository.error());
  auto person = cli::as_person();
  if (!person) return failure(person.error());

  Standings standings;
  const std::vector<SkillSetup> offered =
      screen_committed(*repository, owner->workspace, standings);
  const bool all_offered = offered.size() == standings.size();

  const auto before = person->skills(owner->agent);
  if (!before) return failure(before.error());
  const auto after = person->sync_skills(owner->agent, owner->workspace, offered).and_then([&] {
    return person->skills(owner->agent);
  });
  if (!after) return failure(after.error());

  for (const api::SkillState& state : *after) {
    if (state.skill.setup.workspace != owner->workspace) continue;
    Standing& standing = standings[state.skill.folder];
    const std::string advice = std::exchange(standing, standing_of(state)).detail;
    standing.detail += advice;
  }
  for (const api::SkillState& state : *before) {
    if (state.skill.setup.workspace != owner->workspace) continue;
    standings.try_emplace(state.skill.folder,
                          Standing{text::printable(state.skill.setup.name), "removed"});
  }
  print_standings(standings, options.json, "No SKILL.md is committed there.");
  return all_offered ? 0 : 3;
}

Result<int> list_skills(const Options& options) {
  const auto owner = find_owner(options);
  if (!owner) return failure(owner.error());
  auto person = cli::as_person();
  if (!person) return failure(person.error());
  const auto states = person->skills(owner->agent);
  if (!states) return failure(states.error());

  Standings standings;
  for (const api::SkillState& state : *states) {
    standings[state.skill.folder] = standing_of(state);
  }
  print_standings(standings, options.json, "The agent has no skills. See: tipstaff skill sync");
  return 0;
}

}  // namespace tipstaff::skills
