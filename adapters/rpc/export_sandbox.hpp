// What a session holds of the commands that are run for it. Called on the server's thread.
#pragma once

#include <memory>

#include "actors/capabilities/permit.hpp"
#include "actors/capabilities/sandbox.hpp"
#include "adapters/rpc/site.hpp"
#include "schemas/sandbox.codec.hpp"

namespace tipstaff::rpc {

wire::api::Sandbox::Client exported(Site& site, std::shared_ptr<capabilities::Sandbox> sandbox);
wire::api::Permit::Client exported(Site& site, std::shared_ptr<capabilities::Permit> permit);

}  // namespace tipstaff::rpc
