#include "tools/cli/policy_history.hpp"

#include <fmt/core.h>

#include <filesystem>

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

  for (std::uint64_t next = skip_archived(*status, 1); next <= status->records;) {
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
  const auto home = os::find_home();
  if (!home) return failure(home.error());
  if (!std::filesystem::exists(home->log())) return PolicySource{};

  return as_auditor().and_then(
      [&](rpc::Auditor auditor) { return auditor.applied_policy(agent).map_error(message_of); });
}

std::uint64_t skip_archived(const api::Status& status, std::uint64_t seq) {
  if (seq > status.archived) return seq;
  fmt::print(stderr, "tipstaff: left out records {} to {}, which are archived in {}\n", seq,
             status.archived, status.archive);
  return status.archived + 1;
}

}  // namespace tipstaff::cli
