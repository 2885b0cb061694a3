// The API as it is served, over its real sockets, actors and store, inside the test's process.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <thread>

#include "actors/capabilities/hosting.hpp"
#include "actors/capabilities/private_files.hpp"
#include "adapters/net/loop.hpp"
#include "adapters/rpc/client.hpp"
#include "adapters/rpc/server.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::test {

template <class Value>
Value must(Answer<Value> answer) {
  if (!answer) FAIL("refused: " << answer.error().message);
  if constexpr (!std::is_void_v<Value>) return std::move(*answer);
}

template <class Value>
RefusalCode refusal_of(const Answer<Value>& answer) {
  REQUIRE_FALSE(answer.has_value());
  return answer.error().code;
}

/// Polls for up to a minute.
bool eventually(const std::function<bool()>& condition);

/// Takes listening sockets and serves nothing on them.
class NoEgress final : public actors::Egress {
 public:
  Result<actors::Subscription> serve(const AgentName& agent, const SessionId& session,
                                     std::vector<int> listeners) override;
  [[nodiscard]] std::string authority() const override { return "authority"; }
  void shield(std::uint16_t /*port*/) override {}
};

/// tests/e2e runs the daemon's own sandboxes.
class NoSandboxes final : public actors::Sandboxes {
 public:
  Result<std::unique_ptr<actors::Premises>> open(const std::string& /*provider*/,
                                                 const std::string& /*image*/) override {
    return failure("there is no provider");
  }
  [[nodiscard]] Result<std::string> host_path(const policy::Policy& /*policy*/,
                                              const std::string& written) const override {
    return written;
  }
};

class MemoryVault final : public actors::Vault {
 public:
  Result<void> store(const std::string& version, std::string_view value) override {
    values[version] = value;
    return {};
  }
  void erase(const std::string& version) override { values.erase(version); }
  const std::string& mark(const SecretName& name) override { return name.text; }

  std::map<std::string, std::string> values;
};

class ServedApi {
 public:
  static constexpr const char* person_key = "the person's key";

  explicit ServedApi(const Limits& limits = {});
  ~ServedApi();

  [[nodiscard]] const os::Home& home() const { return home_; }
  [[nodiscard]] std::uint16_t port() const { return server_->port(); }

  [[nodiscard]] Answer<rpc::Login> log_in(const std::string& token) const;
  [[nodiscard]] rpc::Person person() const;

  /// Its token. Its policy has `deploy` as a tool of high risk, after whatever `policy` says.
  [[nodiscard]] std::string add_agent(const std::string& name,
                                      const std::string& policy = {}) const;
  [[nodiscard]] rpc::Agent agent(const std::string& name, const std::string& policy = {}) const;

  /// Every record from `from` on.
  [[nodiscard]] std::vector<Record> records(std::uint64_t from = 1) const;

 private:
  os::Home home_;
  io::Loop loop_;
  std::unique_ptr<actors::Log> log_;
  std::unique_ptr<actors::Runtime> runtime_;
  NoEgress egress_;
  capabilities::PersonLock lock_;
  MemoryVault vault_;
  NoSandboxes sandboxes_;
  capabilities::Hosting hosting_{.sandboxes = sandboxes_};
  std::unique_ptr<actors::FileSystem> files_;
  std::unique_ptr<capabilities::PrivateFiles> private_files_;
  capabilities::Services services_;
  std::unique_ptr<rpc::Server> server_;
  std::thread thread_;
};

inline const api::Call deploy{.tool = "deploy", .arguments = R"({"env":"prod"})"};

/// Asks, and gives the id of the question that must come of it.
ApprovalId question_about(rpc::Session& session, const api::Call& call = deploy);

}  // namespace tipstaff::test
