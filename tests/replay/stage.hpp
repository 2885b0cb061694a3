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

[[tool]]
name = "read_mail"
legs = ["private"]

[[tool]]
name = "deploy"
risk = "high"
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

  /// As the proxy does it: the body is read only if the gate wants it.
  Verdict post(const std::string& host, const std::string& body) {
    Request request{.method = "POST",
                    .secure = true,
                    .host = {host},
                    .port = 443,
                    .path = "/new",
                    .body = Body{}};
    Verdict verdict = judge(request);
    if (verdict.outcome != Outcome::needs_body) return verdict;

    request.body = Body{BodySeen::whole, body.size(), store::must(log->keep(body))};
    return std::get<Verdict>(tell(gate::Judge{verdict.attempt, session, request}));
  }

  Verdict call(const std::string& tool, std::optional<ApprovalId> spend = {}) {
    wait(std::chrono::seconds{1});
    const ToolCall action{.name = tool, .digest = sha256(tool)};
    return std::get<Verdict>(tell(gate::Judge{{fresh_id()}, session, action, std::move(spend)}));
  }

  /// Allowed traffic, until the log has at least this many records.
  void pad_to(std::uint64_t records) {
    while (seq() < records) {
      finish(get("docs.test"));
    }
  }

  void finish(const Verdict& verdict) {
    tell(gate::Finish{.attempt = verdict.attempt, .status = 200, .bytes_received = 1024});
  }

  void answer(const Verdict& verdict, bool approve, Scope scope = Scope::once) {
    wait(std::chrono::seconds{5});
    driver.submit(approval_stream(agent, verdict.approval.value()),
                  approval::Input{
                      approval::Decide{.approve = approve, .by = "the terminal", .scope = scope}});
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
