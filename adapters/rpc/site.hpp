#pragma once

#include <kj/async-io.h>

#include "actors/ports/loop.hpp"

namespace tipstaff::rpc {

/// What everything on the server's thread shares.
struct Site {
  actors::Loop& loop;
  kj::AsyncIoContext& io;
};

}  // namespace tipstaff::rpc
