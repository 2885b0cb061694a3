#include "tools/skill/reports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "kernel/base/sha256.hpp"
#include "kernel/render/json.hpp"
#include "kernel/secret/binding.hpp"
#include "kernel/skill/terms.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"
#include "tools/cli/output.hpp"

namespace tipstaff::skills {
namespace {

using cli::json_with;
using render::json_string;
using skill::Finding;

std::string decimal(unsigned hundredths) {
  return fmt::format("{}.{:02}", hundredths / 100, hundredths % 100);
}

template <class Items, class AsJson>
std::string json_each(const Items& items, const AsJson& as_json) {
  std::vector<std::string> elements;
  elements.reserve(items.size());
  for (const auto& item : items) {
    elements.push_back(as_json(item));
  }
  return json_array(elements);
}

std::string hosts_json(const std::vector<BoundHost>& hosts) {
  return json_each(hosts, [](const BoundHost& one) { return json_string(secret::to_string(one)); });
}

std::string finding_json(const Finding& finding, const std::string& file) {
  return json_with({{"rule", json_string(finding.rule)},
                    {"file", json_string(file)},
                    {"line", std::to_string(finding.line)},
                    {"reason", json_string(finding.reason)},
                    {"layer", json_string(name_of(finding.layer))},
                    {"weight", decimal(weight_of(finding.layer))},
                    {"excerpt", json_string(finding.excerpt)},
                    {"accepted", finding.accepted ? "true" : "false"}});
}

std::string remark_json(const skill::Remark& remark) {
  return json_with({{"line", std::to_string(remark.line)},  //
                    {"message", json_string(remark.message)}});
}

std::string skill_json(const Screened& screened) {
  const skill::Report& report = screened.report;
  return json_with({{"name", json_string(screened.name)},
                    {"description", json_string(report.manifest.description)},
                    {"path", json_string(screened.path.native())},
                    {"content", json_string(hex(report.content))},
                    {"verdict", json_string(name_of(report.verdict()))},
                    {"score", decimal(report.score())},
                    {"needs", needs_json(report.manifest.needs)},
                    {"errors", json_each(report.manifest.errors, remark_json)},
                    {"notes", json_each(report.manifest.notes, remark_json)}});
}

std::string uri_of(const Path& path) {
  std::string uri = path.is_absolute() ? "file://" : "";
  for (const char c : path.lexically_normal().string()) {
    const bool plain = text::is_alphanumeric(c) || text::has_any_of({&c, 1}, "/-._~");
    uri += plain ? std::string{c} : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return uri;
}

std::string sarif_text(std::string_view words) {
  return json_with({{"text", json_string(words)}});
}

std::string sarif_result(const Finding& finding, const Path& file) {
  const unsigned weight = weight_of(finding.layer);
  const std::string place =
      json_with({{"artifactLocation", json_with({{"uri", json_string(uri_of(file))}})},
                 {"region", json_with({{"startLine", std::to_string(finding.line)}})}});
  return json_with(
      {{"ruleId", json_string(finding.rule)},
       {"level", json_string(weight >= 80   ? "error"
                             : weight >= 30 ? "warning"
                                            : "note")},
       {"message", sarif_text(finding.reason)},
       {"locations", json_array({json_with({{"physicalLocation", place}})})},
       {"suppressions", finding.accepted ? R"([{"kind":"external","status":"accepted"}])" : "[]"}});
}

cli::Style style_of(skill::Verdict verdict) {
  if (verdict == skill::Verdict::approve) return cli::Style::green;
  return verdict == skill::Verdict::review ? cli::Style::yellow : cli::Style::red;
}

}  // namespace

std::string json_array(const std::vector<std::string>& elements) {
  return fmt::format("[{}]", fmt::join(elements, ","));
}

std::string needs_json(const SkillNeeds& needs) {
  const auto server = [](const SkillServer& one) {
    return json_with({{"name", json_string(one.name)},
                      {"url", json_string(one.url)},
                      {"transport", json_string(one.transport)},
                      {"credential", one.credential ? json_string(one.credential->text) : "null"}});
  };
  const auto credential = [](const SkillCredential& one) {
    return json_with({{"name", json_string(one.name.text)}, {"hosts", hosts_json(one.hosts)}});
  };
  const auto step = [](const InstallStep& one) {
    return json_with(
        {{"command", json_string(one.command)}, {"binaries", cli::json_strings(one.binaries)}});
  };
  return json_with({{"domains", hosts_json(needs.domains)},
                    {"servers", json_each(needs.servers, server)},
                    {"credentials", json_each(needs.credentials, credential)},
                    {"install", json_each(needs.install, step)}});
}

const Screened& worst_of(const std::vector<Screened>& all) {
  return *std::ranges::max_element(all, {}, [](const Screened& one) { return one.report.score(); });
}

std::string remarks_text(const Screened& screened) {
  std::string lines;
  const auto add = [&](const std::string& file, std::uint32_t line, const std::string& words) {
    const Path path = screened.path_of(file).lexically_normal();
    lines += fmt::format("  {}:{}: {}\n", text::printable(path.native()), line, words);
  };
  for (const Finding& finding : screened.report.findings) {
    add(finding.file, finding.line,
        fmt::format("{} [{}, {}]", finding.reason, finding.rule,
                    finding.accepted ? "accepted" : decimal(weight_of(finding.layer))));
    if (!finding.excerpt.empty()) {
      lines += "    " + cli::styled(cli::Style::faint, "| " + finding.excerpt) + "\n";
    }
  }
  for (const auto& [line, message] : screened.report.manifest.errors) {
    add(std::string{skill::main_file}, line, "error: " + text::printable(message));
  }
  for (const auto& [line, message] : screened.report.manifest.notes) {
    add(std::string{skill::main_file}, line, "note: " + text::printable(message));
  }
  return lines;
}

std::string scan_text(const std::vector<Screened>& all) {
  std::string lines;
  std::map<skill::Verdict, std::size_t> counts;
  for (const Screened& screened : all) {
    const skill::Verdict verdict = screened.report.verdict();
    const std::string needs = skill::tally_of(screened.report.manifest.needs);
    ++counts[verdict];
    lines += fmt::format("{}: {} (score {}){}\n{}", cli::styled(cli::Style::bold, screened.name),
                         cli::styled(style_of(verdict), name_of(verdict)),
                         decimal(screened.report.score()), needs.empty() ? "" : ", needs " + needs,
                         remarks_text(screened));
    if (screened.alone) lines += "  Only this file was read. Name its folder to scan all of it.\n";
  }
  if (all.size() == 1) return lines;

  using enum skill::Verdict;
  return lines + fmt::format("\n{} skills: {} approve, {} review, {} reject\n", all.size(),
                             counts[approve], counts[review], counts[reject]);
}

std::string scan_json(const std::vector<Screened>& all) {
  std::vector<std::string> findings;
  for (const Screened& screened : all) {
    for (const Finding& finding : screened.report.findings) {
      const Path file = screened.path_of(finding.file);
      const Path within = screened.alone ? file.filename() : Path{finding.file};
      findings.push_back(json_with({{"skill", json_string(screened.path.native())}},
                                   finding_json(finding, within)));
    }
  }
  const skill::Report& worst = worst_of(all).report;
  return json_with({{"verdict", json_string(name_of(worst.verdict()))},
                    {"score", decimal(worst.score())},
                    {"findings", json_array(findings)},
                    {"skills", json_each(all, skill_json)}}) +
         "\n";
}

std::string scan_sarif(const std::vector<Screened>& all) {
  std::map<std::string, std::string> rules;
  std::vector<std::string> results;
  const auto add = [&](const Finding& finding, std::string_view about, const Screened& screened) {
    rules[finding.rule] =
        json_with({{"id", json_string(finding.rule)}, {"shortDescription", sarif_text(about)}});
    results.push_back(sarif_result(finding, screened.path_of(finding.file)));
  };
  for (const Screened& screened : all) {
    for (const Finding& finding : screened.report.findings) {
      add(finding, finding.reason, screened);
    }
    for (const auto& [line, message] : screened.report.manifest.errors) {
      add({{"front-matter", std::string{skill::main_file}, line, message}, skill::Layer::injection},
          "the front matter cannot be read", screened);
    }
  }

  const std::string driver =
      json_with({{"name", json_string("tipstaff")},
                 {"version", json_string(TIPSTAFF_VERSION)},
                 {"rules", json_each(rules, [](const auto& rule) { return rule.second; })}});
  const std::string verdict = json_string(name_of(worst_of(all).report.verdict()));
  const std::string run = json_with({{"tool", json_with({{"driver", driver}})},
                                     {"results", json_array(results)},
                                     {"properties", json_with({{"verdict", verdict}})}});
  return json_with({{"$schema", json_string("https://json.schemastore.org/sarif-2.1.0.json")},
                    {"version", json_string("2.1.0")},
                    {"runs", json_array({run})}}) +
         "\n";
}

}  // namespace tipstaff::skills
