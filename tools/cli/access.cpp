#include "tools/cli/access.hpp"

namespace tipstaff::cli {

Result<rpc::Person> as_person() {
  return rpc::log_in().and_then(&rpc::Login::person).map_error(message_of);
}

Result<rpc::Auditor> as_auditor() {
  return rpc::log_in().and_then(&rpc::Login::auditor).map_error(message_of);
}

}  // namespace tipstaff::cli
