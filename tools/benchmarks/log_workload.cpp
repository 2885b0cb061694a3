#include "tools/benchmarks/log_workload.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <future>
#include <random>

#include "adapters/store/fault.hpp"
#include "adapters/store/log.hpp"
#include "kernel/base/id.hpp"
#include "kernel/base/sha256.hpp"
#include "replay/driver.hpp"

namespace tipstaff::bench {
namespace {

constexpr unsigned allowed_hosts = 50;
constexpr unsigned requests_per_command = 500;
constexpr std::uint64_t records_per_sync = 2000;

PolicySource workload_policy() {
  std::string text = "[network]\ndefault = \"deny\"\n";
  for (unsigned host = 0; host < allowed_hosts; ++host) {
    text += fmt::format(
        "\n[[network.rule]]\nhost = \"mirror{}.example.test\"\naction = \"allow\"\n", host);
  }
  text += "\n[[network.rule]]\nhost = \"paste.test\"\naction = \"allow\"\nclean_only = true\n";
  return {.path = "/srv/agents/policy.toml", .text = text};
}

Request download(std::string host, std::uint64_t package) {
  return {.method = "GET",
          .secure = true,
          .host = {std::move(host)},
          .port = 443,
          .path = fmt::format("/packages/library-{0}/-/library-{0}-1.4.2.tgz", package)};
}

void sync_now(actors::Log& log) {
  const auto synced = std::make_shared<std::promise<Result<void>>>();
  auto result = synced->get_future();
  log.sync([synced](Result<void> outcome) { synced->set_value(std::move(outcome)); });
  store::must(result.get());
}

/// Three agents run commands in turn. Each command makes 500 requests, of which one in fifty is
/// denied, and then one that a person approves.
class Workload {
 public:
  explicit Workload(actors::Log& log) : log_{log} {}

  [[nodiscard]] std::uint64_t records() const { return driver_.history().seq; }

  AttemptId run_command() {
    agent_ = {fmt::format("agent{}", random_() % 3)};
    session_ = {fresh_id()};
    const AttemptId exec{fresh_id()};

    driver_.submit(registry_stream(), registry::Input{registry::AddAgent{agent_, true}});
    tell(gate::RecordPolicy{policy_});
    tell(gate::Launch{
        exec,
        {.id = session_, .by = Principal::person, .policy = policy::digest_of(policy_)},
        {{"npm", "install"}, "/srv/work"}});
    driver_.submit(exec_stream(agent_, exec), exec::Input{exec::Start{}});

    for (unsigned count = 0; count < requests_per_command; ++count) {
      const bool stray = random_() % 50 == 0;
      request(stray ? "stray.test"
                    : fmt::format("mirror{}.example.test", random_() % allowed_hosts));
    }
    AttemptId held = request("paste.test");

    driver_.submit(exec_stream(agent_, exec), exec::Input{exec::End{{Ending::exited}}});
    driver_.submit(exec_stream(agent_, exec), exec::Input{exec::Clean{}});
    return held;
  }

 private:
  std::string fresh_id() { return id_from(bytes_of(sha256(std::to_string(random_())))); }

  Reply tell(gate::Input input) { return driver_.submit(gate_stream(agent_), std::move(input)); }

  AttemptId request(std::string host) {
    driver_.advance_to(driver_.now() + Duration{random_() % 40});
    AttemptId attempt{fresh_id()};
    const auto verdict = std::get<Verdict>(
        tell(gate::Judge{attempt, session_, download(std::move(host), random_() % 100'000)}));
    if (verdict.outcome == Outcome::deny) return attempt;

    if (verdict.approval) {
      driver_.submit(approval_stream(agent_, *verdict.approval),
                     approval::Input{approval::Decide{.approve = true, .by = "the console"}});
    }
    tell(gate::Finish{.attempt = attempt,
                      .status = 200,
                      .bytes_received = random_() % 1'000'000,
                      .duration = Duration{random_() % 300}});
    return attempt;
  }

  void write(const Record& record) {
    store::must(log_.append({&record, 1}));
    if (record.seq % records_per_sync == 0) sync_now(log_);
  }

  actors::Log& log_;
  PolicySource policy_ = workload_policy();
  std::mt19937_64 random_{1};
  AgentName agent_;
  SessionId session_;
  replay::Driver driver_{[this](const Record& record) { write(record); },
                         Instant{std::chrono::days{20'000}}};
};

}  // namespace

AttemptId write_history(const os::Home& home, std::uint64_t records) {
  const auto log = store::must(store::open_log(home));
  store::must(log->recover());

  Workload workload{*log};
  AttemptId middle;
  while (workload.records() < records) {
    const bool in_first_half = workload.records() <= records / 2;
    AttemptId held = workload.run_command();
    if (in_first_half) middle = std::move(held);
  }
  return middle;
}

void write_and_die(const os::Home& home, std::uint64_t records) {
  const auto log = store::must(store::open_log(home));
  History history = store::must(log->recover());

  for (std::uint64_t count = 1; count <= records; ++count) {
    const AttemptId attempt{id_from(bytes_of(sha256(std::to_string(history.seq))))};
    Record record{
        .seq = history.seq + 1,
        .time = history.time,
        .rules = rules_version,
        .stream = gate_stream({"agent0"}),
        .input = gate::Input{gate::Judge{attempt, {"closed"}, download("stray.test", count)}}};
    record.result = step(history.world, record.stream, record.input, record.time);
    absorb(history, record);
    store::must(log->append({&record, 1}));
    if (count % records_per_sync == 0) sync_now(*log);
  }
  std::_Exit(0);
}

}  // namespace tipstaff::bench
