// What a person and an auditor hold.
#include <capnp/message.h>

#include <vector>

#include "adapters/rpc/export_plugins.hpp"
#include "adapters/rpc/exports.hpp"
#include "adapters/rpc/relay.hpp"

namespace tipstaff::rpc {
namespace {

/// Writes the first records, as many as leave the message well inside a reader's limit.
void put_records(wire::api::Auditor::ReadResults::Builder results,
                 const std::vector<Record>& records) {
  constexpr std::size_t most_words = 8 * mebibyte / sizeof(capnp::word);

  capnp::MallocMessageBuilder draft;
  auto drafted = draft.getOrphanage().newOrphan<capnp::List<wire::Record>>(records.size());
  unsigned count = 0;
  for (std::size_t words = 0; count < records.size() && words < most_words; ++count) {
    wire::write(drafted.get()[count], records[count]);
    words += drafted.getReader()[count].totalSize().wordCount;
  }
  drafted.truncate(count);
  results.setRecords(drafted.getReader());
}

template <class Params>
std::optional<PolicySource> policy_in(Params params) {
  if (!params.hasPolicy()) return std::nullopt;
  return wire::read(params.getPolicy());
}

const auto put_token = [](auto results, const std::string& token) {
  results.setToken(wire::as_text(token));
};

class AuditorServer final : public wire::api::Auditor::Server, Relay<capabilities::Auditor> {
 public:
  using Relay::Relay;

 private:
  using Auditor = capabilities::Auditor;

  kj::Promise<void> status(StatusContext context) override {
    const auto put = [](auto results, const auto& now) { wire::write(results.initStatus(), now); };
    return relay<api::Status>(context, put, &Auditor::status);
  }

  kj::Promise<void> read(ReadContext context) override {
    const auto params = context.getParams();
    return relay<std::vector<Record>>(context, &put_records, &Auditor::read, params.getFrom(),
                                      params.getWait());
  }

  kj::Promise<void> appliedPolicy(AppliedPolicyContext context) override {
    const auto put = [](auto results, const auto& one) { wire::write(results.initPolicy(), one); };
    return relay<PolicySource>(context, put, &Auditor::applied_policy,
                               read_text<AgentName>(context.getParams().getAgent()));
  }
};

class PersonServer final : public wire::api::Person::Server, Relay<capabilities::Person> {
 public:
  using Relay::Relay;

 private:
  using Person = capabilities::Person;

  kj::Promise<void> auditor(AuditorContext context) override {
    const auto derive = [](Person& person, const auto& then) { then(person.auditor()); };
    const auto put = [&site = site()](auto results, const auto& derived) {
      results.setAuditor(exported(site, derived));
    };
    return relay<std::shared_ptr<capabilities::Auditor>>(context, put, derive);
  }

  kj::Promise<void> conversation(ConversationContext context) override {
    const auto params = context.getParams();
    return relay<std::shared_ptr<capabilities::Session>>(
        context, put_conversation(site()), &Person::conversation,
        read_text<AgentName>(params.getAgent()), policy_in(params), read_text(params.getName()));
  }

  kj::Promise<void> launch(LaunchContext context) override {
    const auto params = context.getParams();
    return relay<capabilities::Launched>(context, put_launched(site()), &Person::launch,
                                         read_text<AgentName>(params.getAgent()), policy_in(params),
                                         wire::read(params.getLaunch()));
  }

  kj::Promise<void> approvals(ApprovalsContext context) override {
    const auto put = [](auto results, const auto& page) {
      write_list(results.initPending(page.size()), page);
    };
    return relay<std::vector<api::Pending>>(context, put, &Person::approvals,
                                            read_text(context.getParams().getAfter()));
  }

  kj::Promise<void> inspect(InspectContext context) override {
    const auto put = [](auto results, const auto& all) { wire::write(results.initDetail(), all); };
    return relay<api::Detail>(context, put, &Person::inspect,
                              read_text(context.getParams().getApproval()));
  }

  kj::Promise<void> decide(DecideContext context) override {
    const auto params = context.getParams();
    const auto put = [](auto results, const auto& one) { wire::write(results.initDecided(), one); };
    return relay<api::Pending>(context, put, &Person::decide, read_text(params.getApproval()),
                               wire::read(params.getAnswer()));
  }

  kj::Promise<void> applyPolicy(ApplyPolicyContext context) override {
    const auto params = context.getParams();
    return tell(context, &Person::apply_policy, read_text<AgentName>(params.getAgent()),
                wire::read(params.getPolicy()));
  }

  kj::Promise<void> archive(ArchiveContext context) override {
    const auto put = [](auto results, const auto& all) {
      wire::write(results.initArchived(), all);
    };
    return relay<api::Archived>(context, put, &Person::archive,
                                Duration{context.getParams().getOlderThan()});
  }

  kj::Promise<void> stop(StopContext context) override { return tell(context, &Person::stop); }

  kj::Promise<void> grants(GrantsContext context) override {
    const auto put = [](auto results, const auto& all) {
      write_list(results.initGrants(all.size()), all);
    };
    return relay<std::vector<api::HeldGrant>>(context, put, &Person::grants);
  }

  kj::Promise<void> revoke(RevokeContext context) override {
    const auto put = [](auto results, const auto& one) { wire::write(results.initRevoked(), one); };
    return relay<api::HeldGrant>(context, put, &Person::revoke,
                                 read_text(context.getParams().getGrant()));
  }

  kj::Promise<void> sessions(SessionsContext context) override {
    const auto put = [](auto results, const auto& all) {
      write_list(results.initSessions(all.size()), all);
    };
    return relay<std::vector<api::SessionState>>(context, put, &Person::sessions);
  }

  kj::Promise<void> agents(AgentsContext context) override {
    const auto put = [](auto results, const auto& all) {
      write_list(results.initAgents(all.size()), all);
    };
    return relay<std::vector<api::AgentState>>(context, put, &Person::agents);
  }

  kj::Promise<void> privateFiles(PrivateFilesContext context) override {
    const auto put = [](auto results, const auto& all) {
      write_list(results.initFiles(all.size()), all);
    };
    return relay<std::vector<files::PrivateFile>>(context, put, &Person::private_files);
  }

  kj::Promise<void> clearPrivateFiles(ClearPrivateFilesContext context) override {
    const auto put = [](auto results, std::uint64_t cleared) { results.setCleared(cleared); };
    return relay<std::uint64_t>(context, put, &Person::clear_private_files,
                                read_text(context.getParams().getPath()));
  }

  kj::Promise<void> addAgent(AddAgentContext context) override {
    const auto params = context.getParams();
    return relay<std::string>(context, put_token, &Person::add_agent,
                              read_text<AgentName>(params.getName()), policy_in(params));
  }

  kj::Promise<void> removeAgent(RemoveAgentContext context) override {
    return tell(context, &Person::remove_agent,
                read_text<AgentName>(context.getParams().getName()));
  }

  kj::Promise<void> issueToken(IssueTokenContext context) override {
    const auto params = context.getParams();
    return relay<std::string>(context, put_token, &Person::issue_token,
                              read_choice(params.getRole(), api::Role::taint),
                              read_text(params.getName()));
  }

  kj::Promise<void> revokeToken(RevokeTokenContext context) override {
    const auto params = context.getParams();
    return tell(context, &Person::revoke_token, read_choice(params.getRole(), api::Role::taint),
                read_text(params.getName()));
  }

  kj::Promise<void> setPassphrase(SetPassphraseContext context) override {
    return tell(context, &Person::set_passphrase, read_text(context.getParams().getPassphrase()));
  }

  kj::Promise<void> setSecret(SetSecretContext context) override {
    const auto params = context.getParams();
    return tell(context, &Person::set_secret, wire::read(params.getSetting()),
                wire::read_scalar<std::string>(params.getValue()));
  }

  kj::Promise<void> supplySecret(SupplySecretContext context) override {
    const auto params = context.getParams();
    return tell(context, &Person::supply_secret, read_text(params.getApproval()),
                wire::read_scalar<std::string>(params.getValue()));
  }

  kj::Promise<void> secrets(SecretsContext context) override {
    const auto put = [](auto results, const auto& all) {
      write_list(results.initSecrets(all.size()), all);
    };
    return relay<std::vector<api::SecretInfo>>(context, put, &Person::secrets);
  }

  kj::Promise<void> plugins(PluginsContext context) override {
    const auto put = [&site = site()](auto results, const auto& held) {
      results.setShelf(exported(site, held));
    };
    return relay<std::shared_ptr<capabilities::PluginShelf>>(context, put,
                                                             &capabilities::Person::plugins);
  }

  kj::Promise<void> removeSecret(RemoveSecretContext context) override {
    return tell(context, &Person::remove_secret, read_text(context.getParams().getName()));
  }

  kj::Promise<void> syncSkills(SyncSkillsContext context) override {
    const auto params = context.getParams();
    std::vector<SkillSetup> offered;
    for (const auto skill : params.getSkills()) {
      offered.push_back(wire::read(skill));
    }
    return tell(context, &Person::sync_skills, read_text<AgentName>(params.getAgent()),
                read_text(params.getWorkspace()), std::move(offered));
  }

  kj::Promise<void> skills(SkillsContext context) override {
    const auto put = [](auto results, const auto& all) {
      write_list(results.initSkills(all.size()), all);
    };
    return relay<std::vector<api::SkillState>>(
        context, put, &Person::skills, read_text<AgentName>(context.getParams().getAgent()));
  }

  kj::Promise<void> consoleLink(ConsoleLinkContext context) override {
    const auto put = [](auto results, const auto& link) { wire::write(results.initLink(), link); };
    return relay<api::ConsoleLink>(context, put, &Person::console_link);
  }
};

}  // namespace

wire::api::Person::Client exported(Site& site, std::shared_ptr<capabilities::Person> person) {
  return kj::heap<PersonServer>(site, std::move(person));
}

wire::api::Auditor::Client exported(Site& site, std::shared_ptr<capabilities::Auditor> auditor) {
  return kj::heap<AuditorServer>(site, std::move(auditor));
}

}  // namespace tipstaff::rpc
