// What an agent may hear from the browser.
#pragma once

#include <set>
#include <string>

#include "kernel/browser/message.hpp"

namespace tipstaff::browser {

/// Takes cookies and authorization out of an event, and with `bodies` what requests carry too.
void withhold_credentials(CdpMessage& event, bool bodies);

/// Whether a target shows the web, as opposed to a page of Chromium's own with powers of its own.
bool is_web_target(const json::object& target_info);

/// Decides which events a driver never hears because they came while a person had the browser. The
/// rest tell it which tabs, frames and documents there are, and it gets them after the hand-back.
class PauseFilter {
 public:
  bool passes(const CdpMessage& event, bool paused);

 private:
  /// The requests that began during a pause.
  std::set<std::string, std::less<>> unheard_;
};

}  // namespace tipstaff::browser
