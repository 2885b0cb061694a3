// The calls of a person and of an auditor.
#include <algorithm>
#include <iterator>

#include "adapters/rpc/remote.hpp"

namespace tipstaff::rpc {

Answer<api::Status> Auditor::status() {
  auto request = remote().as<wire::api::Auditor>().statusRequest();
  return remote().call(request, [](auto results) { return wire::read(results.getStatus()); });
}

Answer<std::vector<Record>> Auditor::read(std::uint64_t from, bool wait) {
  auto request = remote().as<wire::api::Auditor>().readRequest();
  request.setFrom(from);
  request.setWait(wait);
  return remote().call(request, [](auto results) { return read_list(results.getRecords()); });
}

Answer<PolicySource> Auditor::applied_policy(const AgentName& agent) {
  auto request = remote().as<wire::api::Auditor>().appliedPolicyRequest();
  request.setAgent(wire::as_text(agent));
  return remote().call(request, [](auto results) { return wire::read(results.getPolicy()); });
}

Answer<api::Archived> Person::archive(Duration older_than) {
  auto request = remote().as<wire::api::Person>().archiveRequest();
  request.setOlderThan(older_than.count());
  return remote().call(request, [](auto results) { return wire::read(results.getArchived()); });
}

Auditor Person::auditor() {
  auto request = remote().as<wire::api::Person>().auditorRequest();
  return Auditor{remote().beside(request.send().getAuditor())};
}

Answer<Launched> Person::launch(const AgentName& agent, const std::optional<PolicySource>& policy,
                                const api::Launch& launch) {
  auto request = remote().as<wire::api::Person>().launchRequest();
  request.setAgent(wire::as_text(agent));
  if (policy) wire::write(request.initPolicy(), *policy);
  wire::write(request.initLaunch(), launch);
  return remote().call(request, [&](auto results) { return launched_from(remote(), results); });
}

Answer<std::vector<api::Pending>> Person::approvals() {
  std::vector<api::Pending> all;
  while (true) {
    auto request = remote().as<wire::api::Person>().approvalsRequest();
    if (!all.empty()) request.setAfter(wire::as_text(all.back().question.id));
    auto page =
        remote().call(request, [](auto results) { return read_list(results.getPending()); });
    if (!page) return page;
    if (page->empty()) break;
    std::ranges::move(*page, std::back_inserter(all));
  }

  std::ranges::sort(all, {}, [](const api::Pending& pending) {
    return std::tie(pending.question.asked, pending.question.id);
  });
  return all;
}

Answer<api::Detail> Person::inspect(const std::string& approval) {
  auto request = remote().as<wire::api::Person>().inspectRequest();
  request.setApproval(wire::as_text(approval));
  return remote().call(request, [](auto results) { return wire::read(results.getDetail()); });
}

Answer<api::Pending> Person::decide(const std::string& approval, const api::Answer& answer) {
  auto request = remote().as<wire::api::Person>().decideRequest();
  request.setApproval(wire::as_text(approval));
  wire::write(request.initAnswer(), answer);
  return remote().call(request, [](auto results) { return wire::read(results.getDecided()); });
}

Answer<void> Person::apply_policy(const AgentName& agent, const PolicySource& policy) {
  auto request = remote().as<wire::api::Person>().applyPolicyRequest();
  request.setAgent(wire::as_text(agent));
  wire::write(request.initPolicy(), policy);
  return remote().call(request);
}

Answer<std::vector<api::HeldGrant>> Person::grants() {
  auto request = remote().as<wire::api::Person>().grantsRequest();
  return remote().call(request, [](auto results) { return read_list(results.getGrants()); });
}

Answer<api::HeldGrant> Person::revoke(const std::string& grant) {
  auto request = remote().as<wire::api::Person>().revokeRequest();
  request.setGrant(wire::as_text(grant));
  return remote().call(request, [](auto results) { return wire::read(results.getRevoked()); });
}

Answer<std::vector<api::SessionState>> Person::sessions() {
  auto request = remote().as<wire::api::Person>().sessionsRequest();
  return remote().call(request, [](auto results) { return read_list(results.getSessions()); });
}

Answer<std::vector<api::AgentState>> Person::agents() {
  auto request = remote().as<wire::api::Person>().agentsRequest();
  return remote().call(request, [](auto results) { return read_list(results.getAgents()); });
}

Answer<std::string> Person::add_agent(const AgentName& name,
                                      const std::optional<PolicySource>& policy) {
  auto request = remote().as<wire::api::Person>().addAgentRequest();
  request.setName(wire::as_text(name));
  if (policy) wire::write(request.initPolicy(), *policy);
  return remote().call(request,
                       [](auto results) { return std::string{results.getToken().cStr()}; });
}

Answer<void> Person::remove_agent(const AgentName& name) {
  auto request = remote().as<wire::api::Person>().removeAgentRequest();
  request.setName(wire::as_text(name));
  return remote().call(request);
}

Answer<std::string> Person::issue_token(api::Role role, const std::string& name) {
  auto request = remote().as<wire::api::Person>().issueTokenRequest();
  request.setRole(static_cast<wire::api::Role>(role));
  request.setName(wire::as_text(name));
  return remote().call(request,
                       [](auto results) { return std::string{results.getToken().cStr()}; });
}

Answer<void> Person::revoke_token(api::Role role, const std::string& name) {
  auto request = remote().as<wire::api::Person>().revokeTokenRequest();
  request.setRole(static_cast<wire::api::Role>(role));
  request.setName(wire::as_text(name));
  return remote().call(request);
}

Answer<void> Person::set_secret(const api::SecretSetting& setting, const std::string& value) {
  auto request = remote().as<wire::api::Person>().setSecretRequest();
  wire::write(request.initSetting(), setting);
  request.setValue(wire::as_data(value));
  return remote().call(request);
}

Answer<std::vector<api::SecretInfo>> Person::secrets() {
  auto request = remote().as<wire::api::Person>().secretsRequest();
  return remote().call(request, [](auto results) { return read_list(results.getSecrets()); });
}

Answer<void> Person::remove_secret(const std::string& name) {
  auto request = remote().as<wire::api::Person>().removeSecretRequest();
  request.setName(wire::as_text(name));
  return remote().call(request);
}

Answer<api::ConsoleLink> Person::console_link() {
  auto request = remote().as<wire::api::Person>().consoleLinkRequest();
  return remote().call(request, [](auto results) { return wire::read(results.getLink()); });
}

Answer<void> Person::set_passphrase(const std::string& passphrase) {
  auto request = remote().as<wire::api::Person>().setPassphraseRequest();
  request.setPassphrase(wire::as_text(passphrase));
  return remote().call(request);
}

Answer<void> Person::stop() {
  auto request = remote().as<wire::api::Person>().stopRequest();
  auto stopped = remote().call(request);
  return connected() ? stopped : Answer<void>{};
}

}  // namespace tipstaff::rpc
