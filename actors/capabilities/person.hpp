#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "actors/capabilities/auditor.hpp"
#include "actors/capabilities/launch.hpp"

namespace tipstaff::capabilities {

class PluginShelf;

class Session;

/// How a list of the unanswered questions is brought up to date.
struct Foremost {
  std::vector<api::Pending> fresh;
  /// The ids of those in the list that no longer wait.
  std::vector<std::string> gone;
  std::size_t waiting = 0;
};

/// Consent and configuration. schemas/api.capnp specifies it. Whoever makes one vouches that a
/// person has logged in.
class Person {
 public:
  /// `place` is recorded with each answer, as where it was given.
  Person(Services& services, std::string place) : bearer_{services}, place_{std::move(place)} {}

  [[nodiscard]] std::shared_ptr<Auditor> auditor() const;

  void launch(const AgentName& agent, const std::optional<PolicySource>& policy,
              api::Launch request, Then<Launched> then);
  void conversation(const AgentName& agent, const std::optional<PolicySource>& policy,
                    const std::string& name, Then<std::shared_ptr<Session>> then);
  void apply_policy(const AgentName& agent, const PolicySource& policy, Then<void> then);

  void approvals(const std::string& after, Then<std::vector<api::Pending>> then);
  /// Of the first `most` questions, those that are not `known`. The ones that something waits on
  /// come before the parked ones, and then the oldest first.
  void foremost(std::size_t most, const std::vector<std::string>& known, Then<Foremost> then);
  void inspect(const std::string& approval, Then<api::Detail> then);
  void decide(const std::string& approval, const api::Answer& answer, Then<api::Pending> then);

  void grants(Then<std::vector<api::HeldGrant>> then);
  void revoke(const std::string& grant, Then<api::HeldGrant> then);

  void sessions(Then<std::vector<api::SessionState>> then);
  void agents(Then<std::vector<api::AgentState>> then);
  void add_agent(const AgentName& name, const std::optional<PolicySource>& policy,
                 Then<std::string> then);
  void remove_agent(const AgentName& name, Then<void> then);
  void issue_token(api::Role role, const std::string& name, Then<std::string> then);
  void revoke_token(api::Role role, const std::string& name, Then<void> then);

  void set_secret(const api::SecretSetting& setting, const std::string& value, Then<void> then);
  void supply_secret(const std::string& approval, const std::string& value, Then<void> then);
  void secrets(Then<std::vector<api::SecretInfo>> then);
  void remove_secret(const std::string& name, Then<void> then);

  void sync_skills(const AgentName& agent, const std::string& workspace,
                   std::vector<SkillSetup> skills, Then<void> then);
  void skills(const AgentName& agent, Then<std::vector<api::SkillState>> then);

  void plugins(const Then<std::shared_ptr<PluginShelf>>& then);

  void private_files(Then<std::vector<files::PrivateFile>> then);
  void clear_private_files(const std::string& path, Then<std::uint64_t> then);

  void archive(Duration older_than, Then<api::Archived> then);

  void console_link(const Then<api::ConsoleLink>& then);
  void set_passphrase(std::string passphrase, Then<void> then);
  void stop(const Then<void>& then);

 private:
  /// The inputs that make the agent exist and know the policy.
  [[nodiscard]] Answer<LaunchTerms> prepare(const AgentName& agent,
                                            const std::optional<PolicySource>& policy) const;

  Bearer bearer_;
  std::string place_;
};

}  // namespace tipstaff::capabilities
