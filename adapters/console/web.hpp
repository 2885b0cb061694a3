// The shared HTTP server's names, as the console uses them.
#pragma once

#include "adapters/net/calls.hpp"
#include "adapters/net/web.hpp"

namespace tipstaff::console {

using io::call;
using io::HttpStatus;
using io::problem;
using io::WebRequest;
using io::WebResponse;

}  // namespace tipstaff::console
