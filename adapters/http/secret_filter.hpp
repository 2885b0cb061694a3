#pragma once

#include "actors/ports/vault.hpp"
#include "adapters/http/proxy.hpp"

namespace tipstaff::http {

/// Swaps placeholders for secrets where the gate allows it, and scrubs what bound hosts answer. It
/// belongs last, nearest to the origin, so that no other filter sees a value. The vault must
/// outlive the proxy.
FilterMaker secret_filter(actors::ReadableVault& vault);

}  // namespace tipstaff::http
