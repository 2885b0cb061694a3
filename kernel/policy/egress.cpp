#include "kernel/policy/egress.hpp"

#include <algorithm>
#include <utility>

#include "kernel/net/address.hpp"
#include "kernel/policy/network.hpp"

namespace tipstaff::policy {
namespace {

Verdict by_default(const Policy& policy) {
  const NetworkRules& network = *policy.network;

  Verdict verdict{.outcome = Outcome::deny, .reason = Reason::default_deny};
  if (network.default_action == RuleAction::allow) {
    verdict = {.outcome = Outcome::allow, .reason = Reason::default_allow};
  } else if (network.default_action == RuleAction::ask) {
    verdict = {
        .outcome = Outcome::ask, .reason = Reason::default_ask, .asked = {Reason::default_ask}};
  }

  if (network.default_line) verdict.rule = RuleRef{policy.source.path, *network.default_line};
  return verdict;
}

template <class Traffic>
Verdict without_rule(const Policy& policy, const Traffic& traffic) {
  const SkillDomains* domains = policy.skill_domains.get();
  const NetworkRule* rule = domains == nullptr ? nullptr : domains->rules.match(traffic).sure;
  if (rule == nullptr) return by_default(policy);
  return {.outcome = Outcome::allow,
          .reason = Reason::allow_rule,
          .rule = RuleRef{domains->files.at(rule->line)}};
}

Verdict by_rule(const Policy& policy, const NetworkRule& rule, const std::optional<Taint>& taint) {
  Verdict verdict{.outcome = Outcome::deny,
                  .reason = Reason::deny_rule,
                  .rule = RuleRef{policy.source.path, rule.line}};
  if (rule.action == RuleAction::deny) return verdict;

  if (rule.clean_only && taint) {
    verdict.asked.push_back(Reason::clean_only);
    verdict.taint = taint;
  }
  if (rule.action == RuleAction::ask) verdict.asked.push_back(Reason::ask_rule);

  verdict.outcome = verdict.asked.empty() ? Outcome::allow : Outcome::ask;
  verdict.reason = verdict.asked.empty() ? Reason::allow_rule : verdict.asked.front();
  return verdict;
}

/// `kept` on a tie. Two questions become one that has the reasons of both.
Verdict stricter(Verdict kept, Verdict other) {
  if (kept.outcome == Outcome::deny || other.outcome == Outcome::allow) return kept;
  if (other.outcome == Outcome::deny || kept.outcome == Outcome::allow) return other;

  // The rule that is named must be the one that the taint bears on.
  if (other.taint && !kept.taint) std::swap(kept, other);
  for (const Reason reason : other.asked) {
    if (std::ranges::count(kept.asked, reason) == 0) kept.asked.push_back(reason);
  }
  std::ranges::sort(kept.asked);
  return kept;
}

template <class Traffic>
Verdict assess_traffic(const Policy& policy, const Traffic& traffic,
                       const std::optional<Taint>& taint, std::string_view doubt) {
  if (const auto known = fixed_addresses(policy, traffic.host); !known.empty()) {
    if (auto vetted = vet(policy, known, traffic.port, {}); !vetted) return vetted.error();
  }

  const Matches matches = policy.network->rules.match(traffic);
  Verdict verdict = matches.sure == nullptr ? without_rule(policy, traffic)
                                            : by_rule(policy, *matches.sure, taint);

  for (const NetworkRule* rule : matches.possible) {
    verdict = stricter(std::move(verdict), by_rule(policy, *rule, taint));
  }
  if (!matches.possible.empty() && verdict.outcome != Outcome::allow) verdict.detail = doubt;
  return verdict;
}

std::optional<Reason> objection_to(const NetworkRules& network, std::string_view text,
                                   std::uint16_t port, std::span<const std::uint16_t> own_ports) {
  // An address with a zone is link-local, and one that cannot be read is not known to be public.
  const auto address = net::parse_address(text);
  if (!address) return Reason::non_public_address;

  if (std::ranges::count(own_ports, port) > 0 && net::is_local(*address)) {
    return Reason::own_listener;
  }

  const auto opens = [&](const net::Range& range) { return net::covers(range, *address, port); };
  if (std::ranges::any_of(network.allow_private, opens)) return std::nullopt;
  if (net::special_purpose(*address)) return Reason::non_public_address;
  return std::nullopt;
}

}  // namespace

Verdict assess(const Policy& policy, const Request& request, const std::optional<Taint>& taint) {
  return assess_traffic(policy, request, taint, ambiguous_request);
}

Verdict assess(const Policy& policy, const Connection& connection,
               const std::optional<Taint>& taint) {
  return assess_traffic(policy, connection, taint, uninspected_connection);
}

bool inspects(const Policy& policy, const Host& host, std::uint16_t port) {
  // A rule with methods or paths always inspects.
  const Matches matches = policy.network->rules.match(Connection{host, port});
  return !matches.possible.empty() || matches.sure == nullptr || matches.sure->inspect;
}

std::vector<std::string> fixed_addresses(const Policy& policy, const Host& host) {
  if (net::parse_address(host.text)) return {host.text};

  const auto& fixed = policy.network->fixed_hosts;
  const auto entry = fixed.find(host);
  return entry == fixed.end() ? std::vector<std::string>{} : entry->second;
}

tl::expected<std::vector<std::string>, Verdict> vet(const Policy& policy,
                                                    std::span<const std::string> addresses,
                                                    std::uint16_t port,
                                                    std::span<const std::uint16_t> own_ports) {
  std::vector<std::string> permitted;
  Verdict denial{.outcome = Outcome::deny, .reason = Reason::non_public_address};

  for (const std::string& address : addresses) {
    const auto objection = objection_to(*policy.network, address, port, own_ports);
    if (!objection) {
      permitted.push_back(address);
    } else if (denial.detail.empty()) {
      denial.reason = *objection;
      denial.detail = address;
    }
  }

  if (permitted.empty()) return tl::unexpected{std::move(denial)};
  return permitted;
}

}  // namespace tipstaff::policy
