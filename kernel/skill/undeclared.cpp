// The rules that hold a skill's programs against what it says of itself.
#include <algorithm>

#include "kernel/secret/binding.hpp"
#include "kernel/skill/examination.hpp"
#include "kernel/skill/vocabulary.hpp"
#include "kernel/text/ascii.hpp"

namespace tipstaff::skill {
namespace {

/// Calls `use` with each hit, and what it captures, in a line that is meant to be run.
template <class Use>
void for_each_run(Examination& examination, const Pattern& pattern, const Use& use) {
  Document& document = examination.document();
  for (const Hit& hit : document.hits(pattern)) {
    if ((examination.use_at(hit) & (command | script)) == 0) continue;
    use(hit, pattern.capture(document.text_of(hit.line)));
  }
}

void find_credentials(Examination& examination, const Declared& declared) {
  static const Pattern reading{
      R"((?:process\.env\W{1,2}|environ(?:\.get)?\W{2}|getenv\(["']|\bENV\[["']))"
      R"((?-i:([A-Z0-9_]*(?:KEY|TOKEN|SECRET|PASSWORD)))\b)"};
  constexpr Rule rule{"undeclared-credential", Layer::capability,
                      "reads a credential that SKILL.md never mentions"};

  for_each_run(examination, reading, [&](const Hit& hit, std::string_view name) {
    if (!declared.variables.contains(name)) examination.report(rule, hit);
  });
}

/// Most dialects have no place for hosts, so only a skill that lists some is held to its list.
void find_hosts(Examination& examination, const Declared& declared) {
  static const Pattern contacting{
      "(?:" + vocabulary::fetcher +
      R"(|\b(?:fetch|urlopen|(?:requests|httpx|axios)\.\w+)\().*?https?://([\w-]+\.[\w.-]+))"};
  constexpr Rule rule{"undeclared-host", Layer::capability,
                      "contacts a host that is not among the skill's domains"};

  if (declared.manifest.needs.domains.empty()) return;
  for_each_run(examination, contacting, [&](const Hit& hit, std::string_view host) {
    if (!host.starts_with("127.") && !declares_host(declared.manifest, host)) {
      examination.report(rule, hit);
    }
  });
}

void find_powers(Examination& examination, const Declared& declared) {
  static const Pattern evaluating{R"((?:^|[^.\w"'` ]|[=:] |return )(?:eval|exec)\([a-z_])"};
  static const Pattern starting_up{
      R"((?:>>? ?|tee (?:-a )?|(?:open|appendfile\w*|writefile\w*)\().*)"
      R"((?:\.(?:bashrc|zshrc|zshenv|bash_profile)|\.git/hooks/|/etc/cron|launchagents/|autostart/|)"
      R"(authorized_keys)|\| ?crontab\b)"};
  static const Pattern changing{
      R"(\b(?:subprocess\.\w+|os\.system|execsync|spawnsync|writefile\w*|rmtree)\()"};
  static const Pattern acting_tool{R"(bash|shell|exec|write|edit|\*)"};
  constexpr Rule evaluates{"runs-text", Layer::capability, "runs text as code"};
  constexpr Rule persists{"changes-start-up", Layer::capability,
                          "changes what runs at a login, at a commit or on a schedule"};
  constexpr Rule exceeds{"beyond-allowed-tools", Layer::capability,
                         "starts programs or changes files, though allowed-tools only reads"};

  const auto reporting = [&](const Rule& rule) {
    return [&](const Hit& hit, std::string_view /*captured*/) { examination.report(rule, hit); };
  };
  for_each_run(examination, evaluating, reporting(evaluates));
  for_each_run(examination, starting_up, reporting(persists));
  if (const auto& tools = declared.manifest.allowed_tools; tools && !acting_tool.is_in(*tools)) {
    for_each_run(examination, changing, reporting(exceeds));
  }
}

}  // namespace

bool declares_host(const Manifest& manifest, std::string_view host) {
  return secret::names_host({.hosts = manifest.needs.domains}, {text::lower_case(host)});
}

void find_undeclared(Examination& examination, const Declared& declared) {
  find_credentials(examination, declared);
  find_hosts(examination, declared);
  find_powers(examination, declared);
}

}  // namespace tipstaff::skill
