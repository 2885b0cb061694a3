// The tool gate over the API, for the gateway and the hook.
#pragma once

#include <functional>
#include <optional>

#include "actors/ports/tool_gate.hpp"
#include "adapters/rpc/client.hpp"

namespace tipstaff::cli {

/// It reaches its session when it is first needed, and again when the connection has been lost.
class SessionGate final : public actors::ToolGate {
 public:
  using Reach = std::function<Answer<rpc::Session>()>;

  explicit SessionGate(Reach reach) : reach_{std::move(reach)} {}

  Answer<void> connect();

  Answer<std::vector<std::string>> define(const std::string& server,
                                          const std::vector<std::string>& definitions) override;
  Answer<api::Ruling> ask(const api::Call& call) override;
  Answer<api::Ruling> follow(const api::Call& call, const api::Ruling& asked,
                             Duration patience) override;
  Answer<void> withdraw(const ApprovalId& approval) override;
  Answer<void> finish(const AttemptId& attempt, const std::string& failure) override;
  Answer<void> raise_taint(const std::string& cause) override;
  Answer<api::Content> report(const std::string& source, const std::string& text) override;

 private:
  template <class Method, class... Arguments>
  auto call(Method method, const Arguments&... arguments);

  Reach reach_;
  std::optional<rpc::Session> session_;
};

/// Fails where logging in would ask for the passphrase, since the terminal is the agent's.
Result<void> check_no_passphrase(const os::Home& home);

}  // namespace tipstaff::cli
