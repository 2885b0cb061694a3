#include "actors/capabilities/auditor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/ports/archive.hpp"

namespace tipstaff::capabilities {
namespace {

/// Reading happens on the loop, so a page is small enough not to hold up traffic.
constexpr std::uint64_t records_per_page = 256;

api::Status with_counts(api::Status status, const World& world) {
  status.agents = world.registry.agents.size();
  status.execs = world.execs.size();
  for (const auto& [stream, gate] : world.gates) {
    status.sessions += gate.sessions.size();
  }
  for (const auto& [stream, approval] : world.approvals) {
    if (!approval.approved) ++status.questions;
  }
  return status;
}

}  // namespace

void Auditor::status(Then<api::Status> then) {
  const DaemonFacts& daemon = bearer_.services().daemon;
  api::Status status{.pid = daemon.pid,
                     .version = TIPSTAFF_VERSION,
                     .started = daemon.started,
                     .api_port = daemon.api_port,
                     .records = bearer_.runtime().recorded_seq(),
                     .outage = bearer_.runtime().outage(),
                     .proxy_port = daemon.proxy_port,
                     .passphrase = bearer_.services().person_lock.has_passphrase(),
                     .console_port = daemon.console_port,
                     .http_port = daemon.http_port,
                     .archived = archived()};
  if (const auto* archive = bearer_.services().archive) {
    status.archive = archive->folder();
    status.archive_trouble = archive->trouble();
  }
  if (status.outage) return then(bearer_.check_token().map([&] { return status; }));

  bearer_.show(std::move(then), [&](const World& world) { return with_counts(status, world); });
}

void Auditor::read(std::uint64_t from, bool wait, Then<std::vector<Record>> then) {
  if (reader_) std::exchange(reader_, {})(std::vector<Record>{});
  if (const auto valid = bearer_.check_token(); !valid) return then(refused(valid.error()));

  from = std::max<std::uint64_t>(from, 1);
  actors::Runtime& runtime = bearer_.runtime();
  if (const std::uint64_t last = runtime.recorded_seq(); from <= last) {
    auto records = runtime.log().read(from, std::min(last - from + 1, records_per_page));
    if (!records && from <= archived())
      return then(refused(RefusalCode::unknown, where_archived()));
    if (!records) return then(refused(RefusalCode::unavailable, records.error()));
    return then(std::move(*records));
  }
  if (!wait) return then(std::vector<Record>{});

  awaited_ = from;
  reader_ = std::move(then);
  if (!following_) following_ = runtime.follow([this](const Record& record) { see(record); });
}

void Auditor::applied_policy(const AgentName& agent, Then<PolicySource> then) {
  bearer_.show(std::move(then), [&](const World& world) {
    const gate::Gate* gate = find_gate(world, agent);
    if (gate == nullptr || !gate->default_policy) return PolicySource{};
    return gate->policies.at(*gate->default_policy).source;
  });
}

std::uint64_t Auditor::archived() const {
  const actors::Archive* archive = bearer_.services().archive;
  return archive == nullptr ? 0 : archive->archived();
}

std::string Auditor::where_archived() const {
  if (archived() == 0) return {};
  return fmt::format("the records up to {} are archived in {}", archived(),
                     bearer_.services().archive->folder());
}

void Auditor::see(const Record& record) {
  if (!reader_ || record.seq < awaited_) return;

  const auto reader = std::exchange(reader_, {});
  if (const auto valid = bearer_.check_token(); !valid) return reader(refused(valid.error()));

  // Records that were found in the log after an outage do not come this way, and are read again.
  reader(record.seq == awaited_ ? std::vector{record} : std::vector<Record>{});
}

}  // namespace tipstaff::capabilities
