// The guard of one browser. docs/browser.md describes it.
#pragma once

#include <set>
#include <string>

#include "actors/ports/browser.hpp"
#include "adapters/browser/endpoint.hpp"
#include "adapters/browser/screen.hpp"

namespace tipstaff::cdp {

class Guard final : public actors::Browser {
 public:
  Guard(std::shared_ptr<capabilities::Session> session, io::Socket pipe, io::Socket listener,
        std::string key);

  [[nodiscard]] bool ended() const { return station_.link.ended(); }

  [[nodiscard]] const AgentName& agent() const override { return station_.referee.own()->agent(); }
  [[nodiscard]] const SessionId& session() const override { return station_.referee.own()->id(); }
  [[nodiscard]] const browser::Control& control() const override { return station_.turn.control; }

  void act(std::shared_ptr<capabilities::Session> caller, std::weak_ptr<void> wanted,
           actors::BrowserAction action, Then<browser::Deed> then) override;

  void take_control() override;
  void hand_back() override;
  void give_input(std::vector<actors::PersonInput> events, Then<void> then) override;
  void watch(std::uint64_t seen, Then<actors::BrowserView> then) override;

 private:
  io::Task<> listen();
  void route(CdpMessage& message);
  bool admit_private(const json::object& created);

  void announce_turn();
  io::Task<> keep_turns();
  io::Task<> clear_up();
  io::Task<> record_return();
  io::Task<Answer<void>> pass_input(std::vector<actors::PersonInput> events);
  Answer<void> pass_one(const actors::PersonInput& input);
  Answer<void> begin_private_login();
  io::Task<Answer<actors::BrowserView>> next_view(std::uint64_t seen);

  Station station_;
  Screen screen_;
  Endpoint endpoint_;
  /// Opened during a person's login, and closed after it.
  std::set<std::string> private_tabs_;
  /// Those in which the person has typed during this turn.
  std::set<std::string> typed_in_;
  io::Tasks actions_;
  io::Tasks tasks_;
};

}  // namespace tipstaff::cdp
