// Each capability as a Cap'n Proto object. Called on the server's thread.
#pragma once

#include <memory>

#include "actors/capabilities/door.hpp"
#include "schemas/api.codec.hpp"

namespace tipstaff::rpc {

wire::api::Agent::Client exported(actors::Loop& loop, std::shared_ptr<capabilities::Agent> agent);
wire::api::Session::Client exported(actors::Loop& loop,
                                    std::shared_ptr<capabilities::Session> session);
wire::api::Exec::Client exported(actors::Loop& loop, std::shared_ptr<capabilities::Exec> exec);
wire::api::Person::Client exported(actors::Loop& loop,
                                   std::shared_ptr<capabilities::Person> person);
wire::api::Auditor::Client exported(actors::Loop& loop,
                                    std::shared_ptr<capabilities::Auditor> auditor);

/// Writes the results of either `launch`.
inline auto put_launched(actors::Loop& loop) {
  return [&loop](auto results, const capabilities::Launched& launched) {
    wire::write(results.initLaunched(), launched.facts);
    if (launched.exec) results.setExec(exported(loop, launched.exec));
  };
}

}  // namespace tipstaff::rpc
