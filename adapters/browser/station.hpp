#pragma once

#include "adapters/browser/referee.hpp"
#include "adapters/browser/tabs.hpp"

namespace tipstaff::cdp {

/// What all the parts of one browser's guard work with. It outlives them.
struct Station {
  Station(io::Socket pipe, std::shared_ptr<capabilities::Session> session)
      : loop{pipe.loop()},
        services{session->bearer().services()},
        link{std::move(pipe)},
        tabs{loop, link},
        turn{loop},
        referee{std::move(session), turn} {}

  io::Loop& loop;
  capabilities::Services& services;
  Link link;
  Tabs tabs;
  Turn turn;
  Referee referee;
};

}  // namespace tipstaff::cdp
