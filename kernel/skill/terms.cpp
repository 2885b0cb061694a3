#include "kernel/skill/terms.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/base/sha256.hpp"
#include "kernel/secret/binding.hpp"

namespace tipstaff::skill {
namespace {

std::string credential_term(const SkillCredential& credential) {
  std::vector<std::string> hosts(credential.hosts.size());
  std::ranges::transform(credential.hosts, hosts.begin(),
                         [](const BoundHost& host) { return secret::to_string(host); });
  if (hosts.empty()) return credential.name.text;
  return fmt::format("{} for {}", credential.name.text, fmt::join(hosts, ", "));
}

std::string server_term(const SkillServer& server) {
  return fmt::format("{} at {}{}", server.name, server.url,
                     server.credential ? " with " + server.credential->text : "");
}

std::string install_term(const InstallStep& step) {
  if (step.binaries.empty()) return step.command;
  return fmt::format("(for {}) {}", fmt::join(step.binaries, ", "), step.command);
}

}  // namespace

std::vector<Term> terms_of(const SkillSetup& setup) {
  std::vector<Term> terms{{"folder", setup.folder}, {"content", hex(setup.content)}};
  if (!setup.description.empty()) terms.push_back({"about", setup.description});

  for (const BoundHost& domain : setup.needs.domains) {
    terms.push_back({"domain", secret::to_string(domain)});
  }
  for (const SkillServer& server : setup.needs.servers) {
    terms.push_back({"server", server_term(server)});
  }
  for (const SkillCredential& credential : setup.needs.credentials) {
    terms.push_back({"credential", credential_term(credential)});
  }
  for (const InstallStep& step : setup.needs.install) {
    terms.push_back({"install", install_term(step)});
  }
  for (const SkillFinding& finding : setup.findings) {
    terms.push_back(
        {finding.accepted ? "accepted" : "finding",
         fmt::format("{}:{}: {} [{}]", finding.file, finding.line, finding.reason, finding.rule)});
  }
  return terms;
}

std::string tally_of(const SkillNeeds& needs) {
  std::vector<std::string> parts;
  const auto count = [&](std::size_t many, std::string_view noun) {
    if (many > 0) parts.push_back(fmt::format("{} {}{}", many, noun, many == 1 ? "" : "s"));
  };
  count(needs.domains.size(), "domain");
  count(needs.servers.size(), "server");
  count(needs.credentials.size(), "credential");
  count(needs.install.size(), "install step");
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace tipstaff::skill
