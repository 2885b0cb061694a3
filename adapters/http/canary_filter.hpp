#pragma once

#include "adapters/http/proxy.hpp"

namespace tipstaff::http {

/// Has a request denied that carries a canary, before any byte of the canary is sent. It belongs
/// first, nearest to the client.
FilterMaker canary_filter();

}  // namespace tipstaff::http
