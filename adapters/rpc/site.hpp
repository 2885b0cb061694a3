#pragma once

#include <kj/async-io.h>

#include <memory>
#include <utility>

#include "actors/ports/loop.hpp"
#include "adapters/rpc/tab.hpp"

namespace tipstaff::rpc {

/// What everything on the server's thread shares.
struct Grounds {
  actors::Loop& loop;
  kj::AsyncIoContext& io;
  Quotas quotas;
};

/// What the capabilities of one connection share. A call can keep it beyond the connection.
struct Site : std::enable_shared_from_this<Site> {
  Site(Grounds& shared, std::shared_ptr<void> seat)
      : grounds{shared}, tab{shared.quotas, std::move(seat)} {}

  Grounds& grounds;
  Tab tab;
};

}  // namespace tipstaff::rpc
