#include "kernel/policy/extension.hpp"

#include <algorithm>

#include "kernel/policy/network.hpp"

namespace tipstaff::policy {

std::shared_ptr<const Policy> extended(const Policy& policy,
                                       std::span<const SkillSetup* const> skills) {
  auto wider = std::make_shared<Policy>(policy);
  SkillDomains domains;
  std::vector<NetworkRule> rules;

  for (const SkillSetup* skill : skills) {
    for (const BoundHost& domain : skill->needs.domains) {
      NetworkRule rule{.line = static_cast<std::uint32_t>(domains.files.size()),
                       .host = (domain.below ? "." : "") + domain.host.text,
                       .action = RuleAction::allow};
      if (domain.port != 0) rule.ports.push_back(domain.port);
      rules.push_back(std::move(rule));
    }
    domains.files.push_back(skill->folder + "/SKILL.md");

    std::vector<std::string>& secrets = wider->sandbox.secrets;
    for (const SkillCredential& credential : skill->needs.credentials) {
      if (std::ranges::count(secrets, credential.name.text) == 0) {
        secrets.push_back(credential.name.text);
      }
    }
  }

  domains.rules = RuleIndex{std::move(rules)};
  wider->skill_domains = std::make_shared<const SkillDomains>(std::move(domains));

  // Install steps may need the domains. That phase is given no secret.
  if (policy.provision) {
    auto provision = std::make_shared<Policy>(*policy.provision);
    provision->skill_domains = wider->skill_domains;
    wider->provision = std::move(provision);
  }
  return wider;
}

}  // namespace tipstaff::policy
