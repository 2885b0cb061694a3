// A history made by the real state machines, and written to a real log.
#pragma once

#include <string>

#include "kernel/base/id.hpp"
#include "kernel/policy/policy.hpp"
#include "replay/driver.hpp"
#include "tests/store/scratch_log.hpp"

namespace tipstaff::test {

inline const std::string staged_policy = R"([network]
default = "deny"

[[network.rule]]
host = "docs.test"
action = "allow"

[[network.rule]]
host = "paste.test"
action = "allow"
clean_only = true

[[network.rule]]
host = "deploy.test"
action = "ask"
)";

class Stage : public ScratchLog {
 public:
  explicit Stage(const std::string& policy = staged_policy) {
    open();
    driver.submit(registry_stream(), registry::Input{registry::AddAgent{agent}});
    apply_policy(policy);
    session = open_session();
  }

  Reply tell(gate::Input input) { return driver.submit(gate_stream(agent), std::move(input)); }

  void apply_policy(const std::string& text) {
    const PolicySource source{.path = "/srv/policy.toml", .text = text};
    tell(gate::RecordPolicy{source});
    tell(gate::ApplyPolicy{policy::digest_of(source)});
  }

  SessionId open_session() {
    SessionId id{fresh_id()};
    tell(gate::OpenSession{.id = id});
    return id;
  }

  Verdict judge(Action action) {
    wait(std::chrono::seconds{1});
    return std::get<Verdict>(tell(gate::Judge{{fresh_id()}, session, std::move(action)}));
  }

  Verdict get(const std::string& host, const std::string& path = "/") {
    return judge(
        Request{.method = "GET", .secure = true, .host = {host}, .port = 443, .path = path});
  }

  void finish(const Verdict& verdict) {
    tell(gate::Finish{.attempt = verdict.attempt, .status = 200, .bytes_received = 1024});
  }

  void answer(const Verdict& verdict, bool approve) {
    wait(std::chrono::seconds{5});
    driver.submit(approval_stream(agent, verdict.approval.value()),
                  approval::Input{approval::Decide{.approve = approve, .by = "the terminal"}});
  }

  void taint(const std::string& cause = "read .env") { tell(gate::Raise{session, cause}); }
  void wait(Duration duration) { driver.advance_to(driver.now() + duration); }

  /// The last record so far.
  [[nodiscard]] std::uint64_t seq() const { return driver.history().seq; }

  std::string fresh_id() { return id_from(bytes_of(sha256(std::to_string(++ids_)))); }

  static constexpr Instant start{Duration{1'700'000'000'000}};

  AgentName agent{"app"};
  SessionId session;
  replay::Driver driver{[this](const Record& record) { append(record); }, start};

 private:
  std::uint64_t ids_ = 0;
};

}  // namespace tipstaff::test
