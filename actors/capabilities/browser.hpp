#pragma once

#include <memory>
#include <vector>

#include "actors/capabilities/session.hpp"
#include "actors/ports/browser.hpp"

namespace tipstaff::capabilities {

/// A session's way to its agent's browser. schemas/browser.capnp specifies it.
class Browser {
 public:
  explicit Browser(std::shared_ptr<Session> session) : session_{std::move(session)} {}

  void act(actors::BrowserAction action, Then<browser::Deed> then);
  void logins(Then<std::vector<browser::Account>> then);

 private:
  std::shared_ptr<Session> session_;
  /// The actions that still wait are wanted for as long as this lives.
  std::shared_ptr<void> presence_ = std::make_shared<bool>();
};

/// The stored credentials' sites and usernames.
std::vector<browser::Account> accounts_in(const World& world);

}  // namespace tipstaff::capabilities
