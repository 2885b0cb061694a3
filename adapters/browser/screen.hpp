// What a person sees of the browser, and does in it.
#pragma once

#include <string>
#include <vector>

#include "actors/ports/browser.hpp"
#include "adapters/browser/station.hpp"

namespace tipstaff::cdp {

class Screen {
 public:
  explicit Screen(Station& station) : station_{station} {}

  /// Takes each event that is not a driver's.
  void see(const CdpMessage& event);

  /// Chromium draws for it only while somebody keeps calling this.
  io::Task<actors::BrowserView> watch(std::uint64_t seen);

  /// Sends it on to the front tab.
  Answer<void> give(const actors::PersonInput& input);

 private:
  void aim();
  void stop();
  [[nodiscard]] json::object mouse_event(const actors::PersonInput& input) const;

  Station& station_;
  /// The session whose tab is being drawn.
  std::string drawn_;
  actors::Subscription idle_;

  std::string picture_;
  std::uint64_t picture_version_ = 0;
  /// Chromium sends no more until these are acknowledged, so it draws as fast as they are fetched.
  std::vector<std::int64_t> unacknowledged_;
  /// Of the page, in its own pixels.
  double width_ = 0;
  double height_ = 0;
};

}  // namespace tipstaff::cdp
