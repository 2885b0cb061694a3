// Puts what is done in the browser before the gate, and keeps the sessions' legs true to it.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "actors/capabilities/session.hpp"
#include "adapters/browser/turn.hpp"
#include "kernel/browser/intent.hpp"

namespace tipstaff::cdp {

/// Whoever wants something done.
struct Caller {
  std::shared_ptr<capabilities::Session> session;
  /// An approval that comes after this has expired is left unspent.
  std::weak_ptr<void> wanted;
};

[[nodiscard]] inline bool allows(const Answer<api::Ruling>& ruling) {
  return ruling && ruling->verdict.outcome == Outcome::allow;
}

class Referee {
 public:
  /// `own` is the session of the browser's sandbox, under which its traffic is judged.
  Referee(std::shared_ptr<capabilities::Session> own, Turn& turn)
      : own_{std::move(own)}, turn_{turn} {}

  [[nodiscard]] const std::shared_ptr<capabilities::Session>& own() const { return own_; }

  /// The last word, after any wait for a person. When it allows, it is the agent's turn, and
  /// `finish` must follow.
  io::Task<Answer<api::Ruling>> authorize(Caller caller, browser::Intent intent);
  static void finish(const Caller& caller, const Verdict& verdict, const std::string& failure = {});

  /// Records the denial of what the kernel has found unfit to be judged.
  static io::Task<Answer<api::Ruling>> deny(Caller caller, std::string attempt,
                                            std::string problem);

  /// Each is in force when it returns. `cause` completes "the session ...".
  io::Task<Answer<void>> raise_private(std::string cause);
  io::Task<Answer<void>> raise_untrusted(std::string cause);

  /// Records whose the browser now is, unless the log says so already.
  io::Task<Answer<void>> record(gate::Handover handover);

  /// For a page at that URL that is about to be logged in.
  io::Task<Answer<void>> note_login(std::string url);

  /// What the agent knows can get into the browser, and what the browser holds reaches the caller.
  io::Task<Answer<void>> share_taint(Caller caller);

  [[nodiscard]] bool is_tainted() const;

 private:
  io::Task<Answer<api::Ruling>> await_answer(const Caller& caller, const api::Call& call,
                                             Verdict asking);

  std::shared_ptr<capabilities::Session> own_;
  Turn& turn_;
  browser::LoginHosts logins_;
  /// The last that is known to be in the log.
  gate::Handover recorded_ = gate::Handover::handed_back;
  bool recording_ = false;
};

}  // namespace tipstaff::cdp
