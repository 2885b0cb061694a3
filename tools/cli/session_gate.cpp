#include "tools/cli/session_gate.hpp"

#include <cstdlib>

namespace tipstaff::cli {

Answer<void> SessionGate::connect() {
  if (session_ && session_->connected()) return {};
  return reach_().map([this](rpc::Session session) { session_ = std::move(session); });
}

// Repeating a call can lose an approval or count a text twice. It can never allow more.
template <class Method, class... Arguments>
auto SessionGate::call(Method method, const Arguments&... arguments) {
  const auto attempt = [&] { return std::invoke(method, *session_, arguments...); };
  auto answer = connect().and_then(attempt);
  if (!answer && session_ && !session_->connected()) answer = connect().and_then(attempt);
  return answer;
}

Answer<std::vector<std::string>> SessionGate::define(const std::string& server,
                                                     const std::vector<std::string>& definitions) {
  return call(&rpc::Session::define, server, definitions);
}

Answer<api::Ruling> SessionGate::ask(const api::Call& asked) {
  return call(&rpc::Session::ask, asked);
}

Answer<api::Ruling> SessionGate::follow(const api::Call& held, const api::Ruling& asked,
                                        Duration patience) {
  return call(&rpc::Session::follow, held, asked, patience);
}

Answer<void> SessionGate::withdraw(const ApprovalId& approval) {
  return call(&rpc::Session::withdraw, approval);
}

Answer<void> SessionGate::finish(const AttemptId& attempt, const std::string& failure) {
  return call(&rpc::Session::finish, attempt, failure);
}

Answer<void> SessionGate::raise_taint(const std::string& cause) {
  return call(&rpc::Session::raise_taint, cause);
}

Answer<api::Content> SessionGate::report(const std::string& source, const std::string& text) {
  return call(&rpc::Session::report, source, text);
}

Result<void> check_no_passphrase(const os::Home& home) {
  std::error_code error;
  if (std::getenv("TIPSTAFF_TOKEN") != nullptr || std::getenv("TIPSTAFF_API") != nullptr ||
      !std::filesystem::exists(home.passphrase(), error)) {
    return {};
  }
  return failure(
      "a passphrase is set, and nobody can type it here. Set $TIPSTAFF_TOKEN to the token that "
      "`tipstaff agent add` gives");
}

}  // namespace tipstaff::cli
