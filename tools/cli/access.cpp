#include "tools/cli/access.hpp"

#include <thread>

namespace tipstaff::cli {

Result<rpc::Person> as_person() {
  return rpc::log_in().and_then(&rpc::Login::person).map_error(message_of);
}

Result<rpc::Auditor> as_auditor() {
  return rpc::log_in().and_then(&rpc::Login::auditor).map_error(message_of);
}

Answer<rpc::Login> rejoin() {
  const auto home = os::find_home();
  if (!home) return refused(RefusalCode::unavailable, home.error());

  while (true) {
    auto login = rpc::log_in(*home, {.start_daemon = false});
    if (login || login.error().code != RefusalCode::unavailable) return login;
    std::this_thread::sleep_for(std::chrono::milliseconds{200});
  }
}

}  // namespace tipstaff::cli
