// The guard's own hands on one tab. Its scripts run in a world apart from the page's.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "adapters/browser/station.hpp"

namespace tipstaff::cdp {

struct Frame {
  std::string session;
  std::string id;
  /// Both as Chromium has them, and not as a script says.
  std::string url;
  std::string origin;
};

/// It ends with its document.
struct Element {
  Frame frame;
  std::string handle;
};

class Page {
 public:
  enum class Hands : std::uint8_t {
    /// Each step is refused while it is a person's turn.
    agents,
    guards,
  };

  Page(Station& station, const Tab& tab, Hands hands = Hands::agents)
      : station_{station}, tab_{tab.id}, session_{tab.session}, hands_{hands} {}

  [[nodiscard]] Station& station() const { return station_; }
  [[nodiscard]] const std::string& tab() const { return tab_; }

  /// In that session of a frame, or else in the tab's.
  io::Task<Answer<json::object>> call(std::string method, json::object params, std::string session);
  io::Task<Answer<json::object>> call(std::string method, json::object params) {
    return call(std::move(method), std::move(params), session_);
  }
  io::Task<Answer<json::object>> call(std::string method) { return call(std::move(method), {}); }

  /// The page's own comes first.
  io::Task<Answer<std::vector<Frame>>> frames();
  io::Task<Answer<std::string>> url();

  /// Calls a JavaScript function in that frame, with `all(selector)` and `shown(element)` in scope,
  /// and gives the remote object of its result.
  io::Task<Answer<json::object>> run(Frame frame, std::string_view function, json::array arguments);

  /// The element that the function returns, from each frame where it returns one.
  io::Task<Answer<std::vector<Element>>> search(std::string_view function, json::array arguments);

  /// The first visible match. It waits a few seconds for one.
  io::Task<Answer<Element>> find(std::string selector);

  /// Calls a JavaScript function with the element as `this`, and gives its value.
  io::Task<Answer<json::value>> apply(Element element, std::string_view function,
                                      json::array arguments);
  io::Task<Answer<json::value>> apply(Element element, std::string_view function) {
    return apply(std::move(element), function, {});
  }

  /// `settle` waits for the navigations that begin after this.
  void mark();
  io::Task<> settle();

 private:
  io::Task<Answer<json::object>> invoke(json::object params, std::string session,
                                        json::array arguments);

  Station& station_;
  std::string tab_;
  std::string session_;
  Hands hands_;
};

}  // namespace tipstaff::cdp
