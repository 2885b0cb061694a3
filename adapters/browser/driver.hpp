// One client of the guarded endpoint, such as Playwright. It has a session with the browser as a
// whole, which it takes for the connection itself, and can use only the sessions made from that.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>

#include "adapters/browser/station.hpp"
#include "adapters/browser/websocket.hpp"
#include "kernel/browser/disclosure.hpp"

namespace tipstaff::cdp {

class Driver {
 public:
  Driver(Station& station, io::Stream& stream, std::string_view key);
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver();

  /// Until the client leaves, or is dismissed.
  io::Task<> serve();
  void dismiss(std::string_view reason);

  [[nodiscard]] bool owns(std::string_view session) const { return sessions_.contains(session); }

  /// Takes what Chromium says in a session that it owns.
  void hear(CdpMessage& message);

  /// Answers the actions that are under way when a person's turn begins.
  void interrupt();

  /// Catches up on what was kept back during a person's turn.
  void resume();

 private:
  struct Target {
    std::string id;
    bool is_browser = false;
  };

  // driver.cpp
  io::Task<> receive();
  void send(std::string_view text);
  void answer(const CdpMessage& command, std::string_view member, json::object content);
  void fail(const CdpMessage& command, std::string_view message);
  [[nodiscard]] std::string session_of(const CdpMessage& command) const;

  // driver_commands.cpp
  io::Task<> work();
  io::Task<> handle(CdpMessage command);
  io::Task<> put_off(CdpMessage command, browser::Handling handling);
  io::Task<> redeem_handles(CdpMessage& command);
  io::Task<Answer<api::Ruling>> clear(const CdpMessage& command, const browser::Handling& handling);
  io::Task<> answer_own(CdpMessage command);

  // driver_events.cpp
  bool is_awaited(const CdpMessage& reply);
  bool track_targets(const CdpMessage& event);
  void unblock(const CdpMessage& event);

  Station& station_;
  WebSocket socket_;
  Caller caller_;
  std::shared_ptr<void> presence_ = std::make_shared<bool>();

  std::string root_;
  std::map<std::string, Target, std::less<>> sessions_;
  /// The targets that it is never told of.
  std::set<std::string, std::less<>> hidden_;

  Bell has_work_;
  std::deque<CdpMessage> commands_;
  /// Of the commands that it has sent, and of what is kept back from it.
  std::size_t held_bytes_ = 0;

  /// An action that Chromium has been sent and has not answered.
  struct UnderWay {
    /// Without its parameters.
    CdpMessage command;
    bool interrupted = false;
  };
  /// By session and id.
  std::map<std::pair<std::string, std::int64_t>, UnderWay> under_way_;

  browser::PauseFilter filter_;
  std::deque<CdpMessage> delayed_;
  std::vector<std::string> kept_back_;
  bool pause_recorded_ = false;
  /// Evaluations that were asked for during a pause, by the handle that stands for their result.
  std::map<std::string, CdpMessage> promised_;
  /// The real handles of those that have been used since.
  std::map<std::string, std::string> redeemed_;

  io::Tasks own_commands_;
};

}  // namespace tipstaff::cdp
