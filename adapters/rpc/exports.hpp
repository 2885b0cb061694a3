// Each capability as a Cap'n Proto object. Called on the server's thread.
#pragma once

#include <memory>

#include "actors/capabilities/door.hpp"
#include "adapters/rpc/site.hpp"
#include "schemas/api.codec.hpp"

namespace tipstaff::rpc {

wire::api::Agent::Client exported(Site& site, std::shared_ptr<capabilities::Agent> agent);
wire::api::Session::Client exported(Site& site, std::shared_ptr<capabilities::Session> session);
wire::api::Channel::Client exported(Site& site, std::shared_ptr<capabilities::Channel> channel);
wire::api::Exec::Client exported(Site& site, std::shared_ptr<capabilities::Exec> exec);
wire::api::Person::Client exported(Site& site, std::shared_ptr<capabilities::Person> person);
wire::api::Auditor::Client exported(Site& site, std::shared_ptr<capabilities::Auditor> auditor);
wire::browser::Browser::Client browser_of(Site& site,
                                          std::shared_ptr<capabilities::Session> session);
wire::files::Files::Client exported(Site& site, std::shared_ptr<capabilities::Files> tools);

/// Writes the results of any `conversation`.
inline auto put_conversation(Site& site) {
  return [&site](auto results, const std::shared_ptr<capabilities::Session>& session) {
    results.setSession(exported(site, session));
  };
}

inline auto put_files(Site& site) {
  return [&site](auto results, const std::shared_ptr<capabilities::Files>& tools) {
    results.setFiles(exported(site, tools));
  };
}

/// Writes the results of any `launch`.
inline auto put_launched(Site& site) {
  return [&site](auto results, const capabilities::Launched& launched) {
    wire::write(results.initLaunched(), launched.facts);
    if (launched.exec) results.setExec(exported(site, launched.exec));
  };
}

}  // namespace tipstaff::rpc
