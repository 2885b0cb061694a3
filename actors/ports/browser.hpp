// The guarded browsers, as the capabilities and a person's front ends see them. Everything here is
// called on the loop's thread.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "actors/capabilities/answer.hpp"
#include "actors/ports/loop.hpp"
#include "kernel/browser/control.hpp"
#include "schemas/browser.values.hpp"

namespace tipstaff::capabilities {
class Session;
}

namespace tipstaff::actors {

/// What a session asks for. schemas/browser.capnp specifies each.
struct BrowserAction {
  enum class Kind : std::uint8_t {
    navigate,
    click,
    fill,
    press,
    read,
    screenshot,
    fill_login,
    request_login,
  };

  Kind kind = Kind::read;
  /// The URL, the selector or the key.
  std::string subject;
  std::string text;
  browser::Login login;
};

/// One event of a person's mouse or keyboard, or a press on the console's own controls.
struct PersonInput {
  enum class Kind : std::uint8_t {
    move,
    down,
    up,
    wheel,
    key_down,
    key_up,
    paste,
    visit,
    back,
    reload,
    choose_tab,
    accept_dialog,
    dismiss_dialog,
    /// Opens the front page again in a tab of the person's own, as a requested login does.
    log_in,
  };

  Kind kind = Kind::move;
  /// From 0 to 1, across the picture.
  double x = 0;
  double y = 0;
  double scroll_x = 0;
  double scroll_y = 0;
  /// As in the DOM's events: `button`, `buttons`, `detail` and `keyCode`.
  int button = 0;
  int buttons = 0;
  int clicks = 0;
  int key_code = 0;
  /// Alt 1, Control 2, Meta 4, Shift 8.
  int modifiers = 0;
  /// The key's value, what is pasted, the URL, the tab's id, or the answer to a prompt.
  std::string text;
  /// The physical key.
  std::string code;
};

struct BrowserTab {
  std::string id;
  /// Both are untrusted.
  std::string url;
  std::string title;
};

struct BrowserView {
  /// Changes whenever anything below does.
  std::uint64_t version = 0;
  std::vector<BrowserTab> tabs;
  std::string front;
  /// What an open alert or prompt says. Untrusted.
  std::optional<std::string> dialog;
  /// JPEG, in base64. Empty when the caller has it already.
  std::string picture;
};

/// Hold a pointer to one only until control returns to the loop: it ends with its launcher.
class Browser {
 public:
  virtual ~Browser() = default;

  [[nodiscard]] virtual const AgentName& agent() const = 0;
  /// That of its sandbox, which also names the browser.
  [[nodiscard]] virtual const SessionId& session() const = 0;
  [[nodiscard]] virtual const browser::Control& control() const = 0;

  /// It is judged as `caller`'s, and never done once `wanted` has expired.
  virtual void act(std::shared_ptr<capabilities::Session> caller, std::weak_ptr<void> wanted,
                   BrowserAction action, Then<browser::Deed> then) = 0;

  // Whoever calls the rest vouches that a person has logged in.

  /// The hold lapses unless this, or `watch`, is called again within `browser::hold_patience`.
  virtual void take_control() = 0;
  virtual void hand_back() = 0;
  virtual void give_input(std::vector<PersonInput> events, Then<void> then) = 0;

  /// Answers as soon as the view's version is not `seen`, and within two seconds in any case.
  virtual void watch(std::uint64_t seen, Then<BrowserView> then) = 0;
};

class Browsers {
 public:
  virtual ~Browsers() = default;

  /// Guards the Chromium at the other end of `pipe`, and serves its endpoint on `listener` under
  /// the path `key`, until the subscription is dropped. It owns both descriptors from here on.
  virtual Result<Subscription> guard(std::shared_ptr<capabilities::Session> session, int pipe,
                                     int listener, std::string key) = 0;

  /// Those that are running, oldest first.
  [[nodiscard]] virtual std::vector<Browser*> running() = 0;
};

}  // namespace tipstaff::actors
