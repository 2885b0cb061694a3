#include "tools/cli/access.hpp"

#include <cstdlib>
#include <thread>

namespace tipstaff::cli {
namespace {

/// A token that was exported for a harness also applies to what its owner types next.
template <class Wanted>
Result<Wanted> log_in_as(Answer<Wanted> (rpc::Login::*role)() const) {
  const auto login = rpc::log_in();
  if (!login) return failure(login.error());

  auto wanted = ((*login).*role)();
  if (wanted) return std::move(*wanted);
  const bool by_choice = std::getenv("TIPSTAFF_TOKEN") && !std::getenv("TIPSTAFF_API");
  return failure(wanted.error().message + (by_choice ? ", since $TIPSTAFF_TOKEN is set" : ""));
}

}  // namespace

Result<rpc::Person> as_person() {
  return log_in_as(&rpc::Login::person);
}

Result<rpc::Auditor> as_auditor() {
  return log_in_as(&rpc::Login::auditor);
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
