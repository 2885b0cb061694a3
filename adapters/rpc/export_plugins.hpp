#pragma once

#include <memory>

#include "actors/capabilities/plugin_shelf.hpp"
#include "actors/capabilities/toolbox.hpp"
#include "adapters/rpc/site.hpp"
#include "schemas/plugin.codec.hpp"

namespace tipstaff::rpc {

wire::plugin::Toolbox::Client exported(Site& site, std::shared_ptr<capabilities::Toolbox> toolbox);
wire::plugin::Shelf::Client exported(Site& site, std::shared_ptr<capabilities::PluginShelf> shelf);

}  // namespace tipstaff::rpc
