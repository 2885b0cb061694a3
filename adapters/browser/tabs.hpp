// The browser's tabs, with the guard's own session in each and in each of their foreign frames.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "adapters/browser/link.hpp"

namespace tipstaff::cdp {

struct Tab {
  std::string id;
  std::string url;
  std::string title;
  std::string context;
  /// Empty until the guard has attached.
  std::string session;
  /// Those of the frames that run in other processes.
  std::vector<std::string> frame_sessions;
  /// The frames that have begun to navigate since this was last cleared, and have not finished.
  std::set<std::string> loading;
  /// What an open alert or prompt says.
  std::optional<std::string> dialog;
};

class Tabs {
 public:
  Tabs(actors::Loop& loop, Link& link);

  /// Takes each event that is not a driver's.
  void see(const CdpMessage& event);

  [[nodiscard]] const std::vector<Tab>& all() const { return tabs_; }

  /// Good until the caller next waits. Null when there is none.
  Tab* find(std::string_view id);
  Tab* with_session(std::string_view session);

  /// The one that was last opened or used. Null when none is open.
  Tab* front() { return find(front_); }
  void choose(std::string_view id);

  /// Opens a blank tab in that context, and gives it once the guard has attached.
  io::Task<Answer<Tab>> open(std::string context = {});

  /// The same for a tab that is open, or with an empty id for the front one, which is opened if
  /// need be.
  io::Task<Answer<Tab>> reach(std::string id);

  /// Counts up, and rings, at each change.
  [[nodiscard]] std::uint64_t version() const { return version_; }
  Bell& changed() { return changed_; }
  void touch();

 private:
  void see_target(std::string_view method, const json::object& params);
  void see_page(Tab& tab, const CdpMessage& event);
  void follow(std::string_view session);
  io::Task<Answer<Tab>> attached(std::string id);

  actors::Loop& loop_;
  Link& link_;
  Bell changed_;
  std::vector<Tab> tabs_;
  std::string front_;
  std::uint64_t version_ = 1;
};

}  // namespace tipstaff::cdp
