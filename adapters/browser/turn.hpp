#pragma once

#include "actors/capabilities/answer.hpp"
#include "adapters/browser/bell.hpp"
#include "kernel/browser/control.hpp"

namespace tipstaff::cdp {

inline tl::unexpected<Refusal> paused() {
  return refused(RefusalCode::conflict, std::string{browser::paused_message});
}

/// Whose turn it is at the browser. A person's begins the moment that `control` says so. The
/// agent's begins later, once what the person left behind has been cleared away.
struct Turn {
  explicit Turn(actors::Loop& loop) : loop{loop}, changed{loop} {}

  /// Whether the agent may act. It waits only while the browser is being handed back.
  io::Task<bool> is_agents() {
    while (persons && !control.paused(loop.now())) {
      co_await changed.wait();
    }
    co_return !persons;
  }

  actors::Loop& loop;
  Bell changed;
  browser::Control control;
  bool persons = false;
  /// The person's turn was ended, and did not just lapse.
  bool handed_back = false;
  /// The tabs that are opened now are the person's alone.
  bool private_tabs = false;
  /// A person has typed in this browser, so the body of any request may repeat it.
  bool typed = false;
};

}  // namespace tipstaff::cdp
