#include "kernel/skill/screen.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "kernel/scan/injection.hpp"
#include "kernel/skill/examination.hpp"

namespace tipstaff::skill {
namespace {

constexpr unsigned reject_from = 80;
constexpr unsigned review_from = 30;
constexpr unsigned most_when_scattered = 75;

/// The weight of each rule, by its name.
using Weights = std::map<std::string_view, unsigned>;

unsigned sum_of(const Weights& weights) {
  unsigned sum = 0;
  for (const auto& [rule, weight] : weights) {
    sum += weight;
  }
  return sum;
}

std::set<std::string, std::less<>> capitals_in(const std::string& skill_md) {
  static const RE2 capitals{R"(([A-Z][A-Z0-9_]{2,}))", RE2::Latin1};
  std::set<std::string, std::less<>> words;
  re2::StringPiece rest{skill_md};
  for (std::string word; RE2::FindAndConsume(&rest, capitals, &word);) {
    words.insert(word);
  }
  return words;
}

bool leaves_folder(const File& link) {
  std::string_view target = link.content;
  auto depth = std::ranges::count(link.path, '/');
  for (; target.starts_with("../"); target.remove_prefix(3)) {
    --depth;
  }
  // Past a name, ".." could follow another link anywhere.
  return depth < 0 || target.starts_with('/') || target.find("..") != std::string_view::npos;
}

void find_opaque(Examination& examination) {
  static const Pattern packed{
      R"(\.(exe|dll|so|dylib|node|wasm|pyc|jar|class|msi|dmg|deb|rpm|zip|7z|rar|tgz|gz|xz|bz2)$)"};
  constexpr Rule rule{"opaque-file", Layer::dependency,
                      "is a compiled program or an archive, which screening cannot read"};

  const File& file = examination.file();
  if (packed.is_in(file.path) || file.content.starts_with("\177ELF") ||
      file.content.starts_with("\xCF\xFA\xED\xFE")) {
    examination.insist(rule, 1, "");
  }
}

/// With the patterns that guard a session's input.
void find_injections(Examination& examination) {
  const Document& document = examination.document();
  if (document.lines().empty()) return;

  for (const scan::Match& match : scan::find_injections(examination.file().content)) {
    if (match.quoted) continue;
    const bool leaks = match.rule == "exfiltration-request";
    examination.report({match.rule, leaks ? Layer::exfiltration : Layer::injection, match.reason},
                       {.line = document.position_of(match.line)});
  }
}

void examine(const File& file, const Declared& declared, std::vector<Finding>& findings) {
  constexpr Rule outside{"link-outside", Layer::exfiltration,
                         "links to something outside the skill, which no approval covers"};
  Examination examination{file, findings};
  if (file.link) {
    if (leaves_folder(file)) examination.insist(outside, 1, file.content);
    return;
  }

  find_opaque(examination);
  find_phrases(examination);
  find_flows(examination, declared);
  find_undeclared(examination, declared);
  if (!is_binary(file) || is_main_file(file.path)) find_injections(examination);
}

/// YAML has escapes and folding, so the commands are also screened as they will be run.
void examine_install_steps(const File& main, const Declared& declared,
                           std::vector<Finding>& findings) {
  File steps{.path = "install.sh"};
  for (const InstallStep& step : declared.manifest.needs.install) {
    steps.content += step.command + "\n";
  }
  std::vector<Finding> found;
  examine(steps, declared, found);

  for (Finding& finding : found) {
    const auto is_known = [&](const Finding& other) {
      return other.rule == finding.rule && other.file == main.path;
    };
    if (std::ranges::any_of(findings, is_known)) continue;
    finding.file = main.path;
    finding.line = 1;
    findings.push_back(std::move(finding));
  }
}

}  // namespace

unsigned weight_of(Layer layer) {
  constexpr auto weights = std::to_array<unsigned>({100, 40, 30, 20, 15});
  return weights.at(static_cast<std::size_t>(layer));
}

std::string_view name_of(Layer layer) {
  constexpr auto names =
      std::to_array<std::string_view>({"hard-reject", "exfiltration", "prompt-injection",
                                       "external-dependency", "undeclared-capability"});
  return names.at(static_cast<std::size_t>(layer));
}

std::string_view name_of(Verdict verdict) {
  constexpr auto names = std::to_array<std::string_view>({"approve", "review", "reject"});
  return names.at(static_cast<std::size_t>(verdict));
}

unsigned Report::score() const {
  Weights all;
  Weights in_main;
  std::map<std::string_view, Weights> by_file;
  for (const Finding& finding : findings) {
    if (finding.accepted) continue;
    const unsigned weight = all[finding.rule] = weight_of(finding.layer);
    by_file[finding.file][finding.rule] = weight;
    if (is_main_file(finding.file)) in_main[finding.rule] = weight;
  }

  // A large skill has a false alarm here and there. Those are no case for a reject.
  for (auto& [file, weights] : by_file) {
    weights.insert(in_main.begin(), in_main.end());
    if (sum_of(weights) >= reject_from) return std::min(sum_of(all), 100U);
  }
  return std::min(sum_of(all), most_when_scattered);
}

Verdict Report::verdict() const {
  const unsigned sum = score();
  if (sum >= reject_from) return Verdict::reject;
  return sum >= review_from ? Verdict::review : Verdict::approve;
}

Report screen(const std::vector<File>& files) {
  static const File none;
  auto found = std::ranges::find(files, main_file, &File::path);
  if (found == files.end()) found = std::ranges::find_if(files, is_main_file, &File::path);
  const File& main = found == files.end() ? none : *found;

  Report report{.manifest = read_manifest(main.content), .content = content_hash(files)};
  if (main.link) report.manifest.errors.push_back({1, "it is a symbolic link, and must be a file"});
  const Declared declared{report.manifest, capitals_in(main.content)};
  for (const File& file : files) {
    examine(file, declared, report.findings);
  }
  examine_install_steps(main, declared, report.findings);

  const auto place = [](const Finding& one) { return std::tie(one.file, one.line, one.rule); };
  std::ranges::sort(report.findings, {}, place);
  const auto repeated = std::ranges::unique(report.findings, {}, place);
  report.findings.erase(repeated.begin(), repeated.end());
  return report;
}

}  // namespace tipstaff::skill
