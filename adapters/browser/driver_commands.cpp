// What a driver sends: one command at a time, so that Chromium gets them in their order.
#include <fmt/core.h>

#include "actors/capabilities/browser.hpp"
#include "adapters/browser/actions.hpp"
#include "adapters/browser/driver.hpp"

namespace tipstaff::cdp {
namespace {

constexpr std::string_view promised_prefix = "tipstaff-promised-";
constexpr std::size_t most_own_commands = 16;
/// Drivers take this code to mean that the tab has closed.
constexpr int no_such_session = -32001;

std::string words_of(const Answer<api::Ruling>& ruling) {
  return ruling ? ruling->explanation : ruling.error().message;
}

actors::BrowserAction own_action(const CdpMessage& command) {
  using Kind = actors::BrowserAction::Kind;
  const auto given = [&](std::string_view key) {
    return std::string{text_at(command.params(), key)};
  };
  return {.kind = command.method() == "Tipstaff.fillLogin" ? Kind::fill_login : Kind::request_login,
          .login = {.site = given("site"),
                    .username = given("username"),
                    .username_selector = given("usernameSelector"),
                    .password_selector = given("passwordSelector")}};
}

/// Whether a driver recovers when it is told that this was cut short.
bool is_interruptible(const CdpMessage& command, const browser::Handling& handling) {
  return handling.intent && handling.in_pause == browser::InPause::refused &&
         !browser::asks_for_handle(command);
}

CdpMessage envelope_of(const CdpMessage& command) {
  CdpMessage envelope;
  for (const char* key : {"id", "method", "sessionId"}) {
    if (const json::value* value = command.body.if_contains(key)) envelope.body[key] = *value;
  }
  return envelope;
}

}  // namespace

io::Task<> Driver::work() {
  while (presence_) {
    if (commands_.empty()) {
      co_await has_work_.wait();
      continue;
    }
    // At a hand-back, the delayed commands come to stand before this one.
    co_await station_.turn.is_agents();

    CdpMessage command = std::move(commands_.front());
    commands_.pop_front();
    held_bytes_ -= command.text.size();
    co_await handle(std::move(command));
    co_await io::yield(station_.loop);
  }
}

io::Task<> Driver::handle(CdpMessage command) {
  const std::string session = session_of(command);
  if (!owns(session)) {
    const json::object error{{"code", no_such_session},
                             {"message", "Session with given id not found."}};
    co_return answer(command, "error", error);
  }
  const Target target = sessions_.at(session);

  const auto handling = browser::classify(command, target.is_browser, station_.services.limits);
  if (!handling) {
    const auto denial =
        co_await Referee::deny(caller_, std::string{command.method()}, handling.error());
    co_return fail(command, words_of(denial));
  }
  if (station_.turn.persons) co_return co_await put_off(std::move(command), *handling);
  if (handling->is_own) {
    if (own_commands_.size() >= most_own_commands)
      co_return fail(command, "too many logins at once");
    co_return own_commands_.spawn(answer_own(std::move(command)));
  }

  // Drivers always name a folder for downloads, and any folder could be the profile's own.
  if (command.method() == "Browser.setDownloadBehavior") co_return answer(command, "result", {});

  co_await redeem_handles(command);
  const Answer<api::Ruling> ruling = co_await clear(command, *handling);
  if (station_.turn.persons) {
    if (allows(ruling))
      Referee::finish(caller_, ruling->verdict, std::string{browser::paused_message});
    co_return co_await put_off(std::move(command), *handling);
  }
  if (!allows(ruling)) co_return fail(command, words_of(ruling));

  if (handling->intent) station_.tabs.choose(target.id);
  if (is_interruptible(command, *handling)) {
    under_way_[{session, command.id().value_or(0)}] = {envelope_of(command)};
  }
  station_.link.pass(command.session().empty() ? browser::in_session(command.text, root_)
                                               : command.text);
  Referee::finish(caller_, ruling->verdict);
}

/// Has the gate judge what it must, and raises the legs that the command calls for.
io::Task<Answer<api::Ruling>> Driver::clear(const CdpMessage& command,
                                            const browser::Handling& handling) {
  Referee& referee = station_.referee;
  Answer<void> noted = caller_.session->bearer().check();
  if (noted && handling.sets_cookies) noted = co_await referee.raise_private("was given cookies");
  if (noted && handling.intent && !text_at(command.params(), "text").empty()) {
    noted = co_await note_password_typing(station_, session_of(command));
  }
  if (noted && handling.intent) co_return co_await referee.authorize(caller_, *handling.intent);

  if (noted) noted = co_await referee.share_taint(caller_);
  if (!noted) co_return refused(noted.error());
  co_return api::Ruling{.verdict = {.outcome = Outcome::allow}};
}

io::Task<> Driver::put_off(CdpMessage command, browser::Handling handling) {
  if (handling.in_pause == browser::InPause::delayed) {
    held_bytes_ += command.text.size();
    delayed_.push_back(std::move(command));
    co_return;
  }

  // A driver keeps this result for the document's life, even an error. So it is given a handle, and
  // the script runs only if that is used after the hand-back.
  if (browser::asks_for_handle(command)) {
    const std::string handle = fmt::format("{}{}", promised_prefix, actors::fresh_id());
    answer(command, "result", {{"result", json::object{{"type", "object"}, {"objectId", handle}}}});
    held_bytes_ += command.text.size();
    promised_.emplace(handle, std::move(command));
    co_return;
  }

  // Drivers try again in a loop, so one record stands for them all.
  if (!std::exchange(pause_recorded_, true)) {
    co_await Referee::deny(caller_, std::string{command.method()},
                           std::string{browser::paused_message});
  }
  fail(command, browser::paused_message);
}

io::Task<> Driver::redeem_handles(CdpMessage& command) {
  if (promised_.empty() && redeemed_.empty()) co_return;

  for (std::size_t at = command.text.find(promised_prefix); at != std::string::npos;
       at = command.text.find(promised_prefix, at + 1)) {
    const std::string handle = command.text.substr(at, command.text.find('"', at) - at);
    if (const auto promise = promised_.find(handle); promise != promised_.end()) {
      const CdpMessage& evaluation = promise->second;
      const browser::Intent intent{browser::script_tool, evaluation.params()};
      const auto ruling = co_await station_.referee.authorize(caller_, intent);
      if (!allows(ruling)) co_return;

      const auto made = co_await station_.link.call(session_of(evaluation), evaluation.method(),
                                                    evaluation.params());
      Referee::finish(caller_, ruling->verdict);
      if (made) redeemed_[handle] = text_at(object_at(*made, "result"), "objectId");
      held_bytes_ -= evaluation.text.size();
      promised_.erase(promise);
    }
    if (const auto real = redeemed_.find(handle); real != redeemed_.end()) {
      command.text.replace(at, handle.size(), real->second);
    }
  }
}

io::Task<> Driver::answer_own(CdpMessage command) {
  if (command.method() == "Tipstaff.listLogins") {
    json::array logins;
    for (const auto& [site, username] :
         capabilities::accounts_in(caller_.session->bearer().world())) {
      logins.emplace_back(json::object{{"site", site}, {"username", username}});
    }
    const json::object listing{{"logins", std::move(logins)}};
    co_return answer(command, "result", listing);
  }

  const Target& target = sessions_.at(session_of(command));
  const std::string tab = station_.tabs.find(target.id) == nullptr ? "" : target.id;
  const actors::BrowserAction action = own_action(command);
  const auto deed = co_await perform(station_, caller_, tab, action);
  if (!deed) co_return fail(command, deed.error().message);
  if (deed->verdict.outcome != Outcome::allow) co_return fail(command, deed->explanation);

  json::object result;
  if (!deed->filled.empty())
    result["filled"] = json::array(deed->filled.begin(), deed->filled.end());
  answer(command, "result", std::move(result));
}

}  // namespace tipstaff::cdp
