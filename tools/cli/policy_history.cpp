#include "tools/cli/policy_history.hpp"

#include <filesystem>
#include <map>
#include <variant>

#include "kernel/machine/stream.hpp"
#include "tools/cli/access.hpp"
#include "tools/cli/run_request.hpp"

namespace tipstaff::cli {

AgentName chosen_agent(const std::optional<std::string>& name) {
  return name ? AgentName{*name} : agent_of_workspace(std::filesystem::current_path());
}

Result<void> for_each_record(const std::function<void(const Record&)>& use) {
  const auto home = os::find_home();
  if (!home) return failure(home.error());
  if (!std::filesystem::exists(home->log())) return {};

  auto auditor = as_auditor();
  if (!auditor) return failure(auditor.error());
  const auto status = auditor->status();
  if (!status) return failure(status.error());

  for (std::uint64_t next = 1; next <= status->records;) {
    const auto records = auditor->read(next, false);
    if (!records) return failure(records.error());
    if (records->empty()) break;

    for (const Record& record : *records) {
      use(record);
    }
    next += records->size();
  }
  return {};
}

Result<PolicySource> applied_policy(const AgentName& agent) {
  const Stream stream = gate_stream(agent);
  std::map<Digest, PolicySource> recorded;
  PolicySource applied;

  const auto read = for_each_record([&](const Record& record) {
    if (record.stream != stream) return;

    for (const Event& event : record.result.events) {
      const auto* change = std::get_if<gate::PolicyEvent>(std::get_if<gate::Event>(&event));
      if (const auto* added = std::get_if<gate::PolicyRecorded>(change)) {
        recorded[added->policy.digest] = added->policy.source;
      } else if (const auto* chosen = std::get_if<gate::PolicyApplied>(change)) {
        applied = recorded.at(chosen->digest);
      } else if (std::get_if<gate::Retired>(change) != nullptr) {
        applied = {};
      }
    }
  });
  return read.map([&] { return applied; });
}

}  // namespace tipstaff::cli
