#pragma once

#include <memory>

#include "actors/ports/browser.hpp"
#include "actors/ports/egress.hpp"
#include "adapters/net/loop.hpp"

namespace tipstaff::cdp {

/// The loop and the proxy must outlive it, and every subscription that it gives out.
std::unique_ptr<actors::Browsers> make_browsers(io::Loop& loop, actors::Egress& egress);

}  // namespace tipstaff::cdp
