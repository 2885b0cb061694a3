// What a person and an auditor hold.
#include <capnp/message.h>

#include <vector>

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

class AuditorServer final : public wire::api::Auditor::Server, Relay<capabilities::Auditor> {
 public:
  using Relay::Relay;

 private:
  using Auditor = capabilities::Auditor;

  kj::Promise<void> status(StatusContext context) override {
    const auto put = [](auto results, const auto& now) { wire::write(results.initStatus(), now); };
    return ask<api::Status>(context, put, &Auditor::status);
  }

  kj::Promise<void> read(ReadContext context) override {
    const auto params = context.getParams();
    return ask<std::vector<Record>>(context, &put_records, &Auditor::read, params.getFrom(),
                                    params.getWait());
  }
};

class PersonServer final : public wire::api::Person::Server, Relay<capabilities::Person> {
 public:
  using Relay::Relay;

 private:
  using Person = capabilities::Person;

  kj::Promise<void> auditor(AuditorContext context) override {
    const auto derive = [](Person& person, const auto& then) { then(person.auditor()); };
    const auto put = [&loop = loop()](auto results, const auto& derived) {
      results.setAuditor(exported(loop, derived));
    };
    return ask<std::shared_ptr<capabilities::Auditor>>(context, put, derive);
  }

  kj::Promise<void> launch(LaunchContext context) override {
    const auto params = context.getParams();
    std::optional<PolicySource> policy;
    if (params.hasPolicy()) policy = wire::read(params.getPolicy());
    return ask<capabilities::Launched>(context, put_launched(loop()), &Person::launch,
                                       read_text<AgentName>(params.getAgent()), std::move(policy),
                                       wire::read(params.getLaunch()));
  }

  kj::Promise<void> approvals(ApprovalsContext context) override {
    const auto put = [](auto results, const auto& page) {
      write_list(results.initPending(page.size()), page);
    };
    return ask<std::vector<api::Pending>>(context, put, &Person::approvals,
                                          read_text(context.getParams().getAfter()));
  }

  kj::Promise<void> inspect(InspectContext context) override {
    const auto put = [](auto results, const auto& all) { wire::write(results.initDetail(), all); };
    return ask<api::Detail>(context, put, &Person::inspect,
                            read_text(context.getParams().getApproval()));
  }

  kj::Promise<void> decide(DecideContext context) override {
    const auto params = context.getParams();
    const auto put = [](auto results, const auto& one) { wire::write(results.initDecided(), one); };
    return ask<api::Pending>(context, put, &Person::decide, read_text(params.getApproval()),
                             wire::read(params.getAnswer()));
  }

  kj::Promise<void> applyPolicy(ApplyPolicyContext context) override {
    const auto params = context.getParams();
    return tell(context, &Person::apply_policy, read_text<AgentName>(params.getAgent()),
                wire::read(params.getPolicy()));
  }

  kj::Promise<void> stop(StopContext context) override { return tell(context, &Person::stop); }
};

}  // namespace

wire::api::Person::Client exported(actors::Loop& loop,
                                   std::shared_ptr<capabilities::Person> person) {
  return kj::heap<PersonServer>(loop, std::move(person));
}

wire::api::Auditor::Client exported(actors::Loop& loop,
                                    std::shared_ptr<capabilities::Auditor> auditor) {
  return kj::heap<AuditorServer>(loop, std::move(auditor));
}

}  // namespace tipstaff::rpc
