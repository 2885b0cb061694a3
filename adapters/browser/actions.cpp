#include "adapters/browser/actions.hpp"

#include <fmt/core.h>

#include "adapters/browser/keys.hpp"
#include "adapters/browser/login.hpp"
#include "adapters/net/calls.hpp"
#include "kernel/base/base64.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::cdp {
namespace {

using actors::BrowserAction;
using Kind = BrowserAction::Kind;

/// A page that shows a dialog runs no script, and takes no typing either.
constexpr Duration focus_patience = std::chrono::seconds{1};

constexpr std::string_view select_content = R"js(function () {
  const takesText = this.isContentEditable || (this.select && !this.readOnly && !this.disabled);
  if (!takesText) return false;
  this.focus();
  if (this.select) this.select();
  else getSelection().selectAllChildren(this);
  return true;
})js";

constexpr std::string_view focus_is_password = R"js((() => {
  let e = document.activeElement;
  for (let inner; (inner = (e?.shadowRoot ?? e?.contentDocument)?.activeElement); ) e = inner;
  return e?.type === "password";
})())js";

Result<browser::Intent> intent_of(const BrowserAction& action) {
  const std::string& subject = action.subject;
  switch (action.kind) {
    case Kind::navigate:
      return browser::check_destination(subject).map(
          [&] { return browser::Intent{browser::navigate_tool, {{"url", subject}}}; });
    case Kind::click:
      return browser::Intent{browser::click_tool, {{"selector", subject}}};
    case Kind::fill:
      return browser::Intent{browser::type_tool, {{"selector", subject}, {"text", action.text}}};
    case Kind::press:
      return parse_key(subject).map(
          [&](const Key&) { return browser::Intent{browser::press_tool, {{"key", subject}}}; });
    case Kind::read:
      return browser::Intent{browser::read_tool, {{"selector", subject}}};
    default:
      return browser::Intent{browser::screenshot_tool, {}};
  }
}

io::Task<Answer<void>> navigate(Page& page, const std::string& url) {
  const json::object params{{"url", url}};
  const auto begun = co_await page.call("Page.navigate", params);
  if (!begun) co_return refused(begun.error());

  const std::string_view error = text_at(*begun, "errorText");
  if (error.empty()) co_return Answer<void>{};
  co_return refused(RefusalCode::conflict,
                    fmt::format("the page did not load: {}", text::printable(error)));
}

io::Task<Answer<void>> click(Page& page, const std::string& selector) {
  const auto element = co_await page.find(selector);
  if (!element) co_return refused(element.error());
  const std::string& session = element->frame.session;

  const json::object named{{"objectId", element->handle}};
  co_await page.call("DOM.scrollIntoViewIfNeeded", named, session);
  const auto shape = co_await page.call("DOM.getContentQuads", named, session);
  if (!shape) co_return refused(shape.error());

  const json::array& quads = array_at(*shape, "quads");
  if (quads.empty()) co_return refused(RefusalCode::conflict, "the element takes up no room");
  const auto middle = [&](std::size_t axis) {
    return (quads[0].at(axis).to_number<double>() + quads[0].at(axis + 4).to_number<double>()) / 2;
  };

  json::object event{{"x", middle(0)}, {"y", middle(1)}, {"type", "mouseMoved"}};
  Answer<json::object> sent = co_await page.call("Input.dispatchMouseEvent", event, session);
  event["button"] = "left";
  event["clickCount"] = 1;
  event["type"] = "mousePressed";
  if (sent) sent = co_await page.call("Input.dispatchMouseEvent", event, session);
  event["type"] = "mouseReleased";
  if (sent) sent = co_await page.call("Input.dispatchMouseEvent", event, session);
  co_return sent.map([](const json::object&) {});
}

io::Task<Answer<void>> press(Page& page, const std::string& chord) {
  const Key key = parse_key(chord).value();
  Answer<json::object> sent = co_await page.call("Input.dispatchKeyEvent", key_event(key, true));
  if (sent) sent = co_await page.call("Input.dispatchKeyEvent", key_event(key, false));
  co_return sent.map([](const json::object&) {});
}

io::Task<Answer<void>> fill(Page& page, const BrowserAction& action) {
  const auto element = co_await page.find(action.subject);
  if (!element) co_return refused(element.error());

  const auto selected = co_await page.apply(*element, select_content);
  if (!selected) co_return refused(selected.error());
  if (*selected != true) {
    co_return refused(RefusalCode::invalid, text::quote(action.subject) + " takes no text");
  }
  const auto noted = co_await note_password_typing(page.station(), element->frame.session);
  if (!noted) co_return noted;

  const json::object params{{"text", action.text}};
  const auto typed = co_await page.call("Input.insertText", params);
  co_return typed.map([](const json::object&) {});
}

io::Task<Answer<void>> read(Page& page, const Caller& caller, const std::string& selector,
                            browser::Deed& deed) {
  // Named for g++ 12: see adapters/net/task.hpp.
  const std::string wanted = selector.empty() ? ":root" : selector;
  const auto element = co_await page.find(wanted);
  if (!element) co_return refused(element.error());
  const auto words = co_await page.apply(*element, R"js(function () {
    return this.matches("input, textarea, select") ? this.value : this.innerText ?? this.textContent;
  })js");
  if (!words) co_return refused(words.error());

  const std::string source = element->frame.origin;
  const std::string text{words->is_string() ? words->get_string().subview() : ""};
  const auto content = co_await io::call<api::Content>(
      *caller.session, &capabilities::Session::report, source, text);
  co_return content.map([&](const api::Content& admitted) { deed.text = admitted.text; });
}

io::Task<Answer<void>> screenshot(Page& page, browser::Deed& deed) {
  // A tab behind another is not drawn.
  co_await page.call("Page.bringToFront");
  const auto taken = co_await page.call("Page.captureScreenshot");
  co_return taken.map([&](const json::object& picture) {
    deed.image = from_base64(text_at(picture, "data")).value_or("");
  });
}

io::Task<Answer<void>> carry_out(Page& page, const Caller& caller, const BrowserAction& action,
                                 browser::Deed& deed) {
  switch (action.kind) {
    case Kind::navigate:
      return navigate(page, action.subject);
    case Kind::click:
      return click(page, action.subject);
    case Kind::fill:
      return fill(page, action);
    case Kind::press:
      return press(page, action.subject);
    case Kind::read:
      return read(page, caller, action.subject, deed);
    default:
      return screenshot(page, deed);
  }
}

io::Task<Answer<browser::Deed>> act(Page& page, const Caller& caller, const BrowserAction& action) {
  const Result<browser::Intent> intent = intent_of(action);
  if (!intent) {
    const auto tool = action.kind == Kind::navigate ? browser::navigate_tool : browser::press_tool;
    const auto denial = co_await Referee::deny(caller, std::string{tool}, intent.error());
    co_return deed_of(denial);
  }
  const auto ruling = co_await page.station().referee.authorize(caller, *intent);
  Answer<browser::Deed> deed = deed_of(ruling);
  if (!allows(ruling)) co_return deed;

  page.mark();
  const Answer<void> done = co_await carry_out(page, caller, action, *deed);
  Referee::finish(caller, ruling->verdict, done ? "" : done.error().message);
  if (!done) co_return refused(done.error());

  if (action.kind != Kind::read && action.kind != Kind::screenshot) co_await page.settle();
  co_return deed;
}

}  // namespace

Answer<browser::Deed> deed_of(const Answer<api::Ruling>& ruling) {
  return ruling.map([](const api::Ruling& given) {
    return browser::Deed{.verdict = given.verdict, .explanation = given.explanation};
  });
}

io::Task<Answer<browser::Deed>> perform(Station& station, Caller caller, std::string tab,
                                        BrowserAction action) {
  const bool may_act = co_await station.turn.is_agents();
  if (!may_act) {
    co_await Referee::deny(caller, "a browser action", std::string{browser::paused_message});
    co_return paused();
  }
  const auto reached = co_await station.tabs.reach(std::move(tab));
  if (!reached) co_return refused(reached.error());

  Page page{station, *reached};
  io::Task<Answer<browser::Deed>> doing = [&] {
    if (action.kind == Kind::fill_login) return fill_login(page, caller, action.login);
    if (action.kind == Kind::request_login) return request_login(page, caller);
    return act(page, caller, action);
  }();
  Answer<browser::Deed> deed = co_await doing;
  if (!deed || deed->verdict.outcome != Outcome::allow) co_return deed;

  const auto url = co_await page.url();
  deed->url = url.value_or("");

  // The page may have been logged in since the verdict.
  const Answer<void> shared = co_await station.referee.share_taint(caller);
  if (!shared) co_return refused(shared.error());
  co_return deed;
}

io::Task<Answer<void>> note_password_typing(Station& station, std::string session) {
  if (station.referee.is_tainted()) co_return Answer<void>{};

  const json::object params{{"expression", focus_is_password}, {"returnByValue", true}};
  const auto answer = co_await io::within(station.loop, focus_patience,
                                          station.link.call(session, "Runtime.evaluate", params));
  if (!answer || !*answer || !flag_at(object_at(**answer, "result"), "value")) {
    co_return Answer<void>{};
  }
  co_return co_await station.referee.raise_private("typed a password into a page");
}

}  // namespace tipstaff::cdp
