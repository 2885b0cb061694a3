// The client as Tipstaff's own programs use it: the installed one, and a login to any home.
#pragma once

#include "adapters/os/home.hpp"
#include "adapters/rpc/handles.hpp"

namespace tipstaff::rpc {

Answer<Login> log_in(const os::Home& home, const LoginOptions& options = {});

}  // namespace tipstaff::rpc
