#include "adapters/browser/screen.hpp"

#include <algorithm>
#include <array>

#include "adapters/browser/keys.hpp"

namespace tipstaff::cdp {
namespace {

using InputKind = actors::PersonInput::Kind;

constexpr Duration view_patience = std::chrono::seconds{2};
constexpr Duration idle_patience = std::chrono::seconds{6};
constexpr int picture_quality = 70;
constexpr int largest_picture_side = 1920;

}  // namespace

void Screen::see(const CdpMessage& event) {
  if (event.method() != "Page.screencastFrame" || event.session() != drawn_) return;

  const json::object& metadata = object_at(event.params(), "metadata");
  width_ = number_at(metadata, "deviceWidth");
  height_ = number_at(metadata, "deviceHeight");
  picture_ = text_at(event.params(), "data");
  unacknowledged_.push_back(static_cast<std::int64_t>(number_at(event.params(), "sessionId")));

  station_.tabs.touch();
  picture_version_ = station_.tabs.version();
}

io::Task<actors::BrowserView> Screen::watch(std::uint64_t seen) {
  Tabs& tabs = station_.tabs;
  idle_ = station_.loop.at(station_.loop.now() + idle_patience, [this] { stop(); });
  aim();
  for (const std::int64_t frame : std::exchange(unacknowledged_, {})) {
    station_.link.tell(drawn_, "Page.screencastFrameAck", {{"sessionId", frame}});
  }

  const auto has_changed = [&] { return tabs.version() != seen; };
  co_await until(station_.loop, tabs.changed(), view_patience, has_changed);

  actors::BrowserView view{.version = tabs.version()};
  for (const Tab& tab : tabs.all()) {
    view.tabs.push_back({tab.id, tab.url, tab.title});
  }
  if (const Tab* front = tabs.front()) {
    view.front = front->id;
    view.dialog = front->dialog;
  }
  if (picture_version_ > seen) view.picture = picture_;
  co_return view;
}

void Screen::aim() {
  const Tab* front = station_.tabs.front();
  if (front == nullptr || front->session == drawn_) return;

  stop();
  drawn_ = front->session;
  if (drawn_.empty()) return;
  station_.link.tell(drawn_, "Page.bringToFront");
  station_.link.tell(drawn_, "Page.startScreencast",
                     {{"format", "jpeg"},
                      {"quality", picture_quality},
                      {"maxWidth", largest_picture_side},
                      {"maxHeight", largest_picture_side}});
}

void Screen::stop() {
  if (!drawn_.empty()) station_.link.tell(drawn_, "Page.stopScreencast");
  drawn_.clear();
  picture_.clear();
  unacknowledged_.clear();
}

Answer<void> Screen::give(const actors::PersonInput& input) {
  if (input.kind == InputKind::choose_tab) station_.tabs.choose(input.text);
  const Tab* tab = station_.tabs.front();
  if (tab == nullptr || tab->session.empty())
    return refused(RefusalCode::conflict, "no tab is open");

  const auto send = [&](std::string_view method, json::object params = {}) {
    station_.link.tell(tab->session, method, std::move(params));
    return Answer<void>{};
  };
  switch (input.kind) {
    case InputKind::move:
    case InputKind::down:
    case InputKind::up:
    case InputKind::wheel:
      if (picture_.empty())
        return refused(RefusalCode::conflict, "the page has not been shown yet");
      return send("Input.dispatchMouseEvent", mouse_event(input));
    case InputKind::key_down:
    case InputKind::key_up:
      return send("Input.dispatchKeyEvent",
                  key_event({input.text, input.code, input.key_code, input.modifiers},
                            input.kind == InputKind::key_down));
    case InputKind::paste:
      return send("Input.insertText", {{"text", input.text}});
    case InputKind::visit:
      if (const auto fit = browser::check_destination(input.text); !fit) {
        return refused(RefusalCode::invalid, fit.error());
      }
      return send("Page.navigate", {{"url", input.text}});
    case InputKind::back:
      return send("Runtime.evaluate", {{"expression", "history.back()"}, {"userGesture", true}});
    case InputKind::reload:
      return send("Page.reload");
    case InputKind::accept_dialog:
    case InputKind::dismiss_dialog:
      return send("Page.handleJavaScriptDialog",
                  {{"accept", input.kind == InputKind::accept_dialog}, {"promptText", input.text}});
    case InputKind::choose_tab:
    case InputKind::log_in:
      break;
  }
  return {};
}

json::object Screen::mouse_event(const actors::PersonInput& input) const {
  constexpr std::array buttons{"left", "middle", "right"};

  json::object event{{"type", "mouseMoved"},
                     {"x", std::clamp(input.x, 0.0, 1.0) * width_},
                     {"y", std::clamp(input.y, 0.0, 1.0) * height_},
                     {"buttons", input.buttons},
                     {"modifiers", input.modifiers}};
  if (input.kind == InputKind::wheel) {
    event["type"] = "mouseWheel";
    event["deltaX"] = input.scroll_x;
    event["deltaY"] = input.scroll_y;
  } else if (input.kind == InputKind::move) {
    event["button"] = (input.buttons & 1) == 0 ? "none" : "left";
  } else {
    event["type"] = input.kind == InputKind::down ? "mousePressed" : "mouseReleased";
    event["button"] = buttons.at(std::clamp(input.button, 0, 2));
    event["clickCount"] = input.clicks;
  }
  return event;
}

}  // namespace tipstaff::cdp
