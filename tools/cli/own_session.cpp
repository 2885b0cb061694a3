#include "tools/cli/own_session.hpp"

#include <tuple>

namespace tipstaff::cli {

Result<int> in_own_session(const rpc::Login& login,
                           const std::function<Result<int>(rpc::Session&)>& body) {
  if (auto session = login.session()) return body(*session);
  if (login.identity().role == api::Role::person) {
    return failure(
        "this command acts as an agent: use it inside `tipstaff run`, or set $TIPSTAFF_TOKEN to "
        "the token that `tipstaff agent add` gives");
  }

  auto opened = login.agent().and_then([](rpc::Agent agent) { return agent.open_session(); });
  if (!opened) return failure(opened.error());
  Result<int> status = body(opened->session);
  std::ignore = opened->session.close();
  return status;
}

}  // namespace tipstaff::cli
