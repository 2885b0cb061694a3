#include "adapters/browser/page.hpp"

#include <fmt/core.h>

#include "kernel/text/printable.hpp"

namespace tipstaff::cdp {
namespace {

constexpr Duration element_patience = std::chrono::seconds{5};
constexpr Duration load_patience = std::chrono::seconds{30};
/// Long enough for a page to answer an event from a timer.
constexpr Duration beat = std::chrono::milliseconds{100};

constexpr std::string_view with_helpers = R"js(function (...given) {{
  const all = (selector, root = document) => [
    ...root.querySelectorAll(selector),
    ...[...root.querySelectorAll("*")].flatMap((e) => e.shadowRoot ? all(selector, e.shadowRoot) : []),
  ];
  const shown = (e) => e.getClientRects().length > 0 && getComputedStyle(e).visibility === "visible";
  return ({})(...given);
}})js";

void collect_frames(const json::object& tree, const std::string& session,
                    std::vector<Frame>& frames) {
  const json::object& frame = object_at(tree, "frame");
  frames.push_back({.session = session,
                    .id = std::string{text_at(frame, "id")},
                    .url = std::string{text_at(frame, "url")},
                    .origin = std::string{text_at(frame, "securityOrigin")}});
  for (const json::value& child : array_at(tree, "childFrames")) {
    collect_frames(object_of(child), session, frames);
  }
}

/// As opposed to a frame that has just gone.
bool stops_search(const Refusal& refusal) {
  return refusal.code != RefusalCode::conflict || refusal.message == browser::paused_message;
}

}  // namespace

io::Task<Answer<json::object>> Page::call(std::string method, json::object params,
                                          std::string session) {
  const auto is_paused = [this] { return hands_ == Hands::agents && station_.turn.persons; };
  if (is_paused()) co_return paused();

  auto result = co_await station_.link.call(session, method, std::move(params));
  if (is_paused()) co_return paused();
  co_return result;
}

io::Task<Answer<std::vector<Frame>>> Page::frames() {
  std::vector<Frame> frames;
  const auto tree = co_await call("Page.getFrameTree");
  if (!tree) co_return refused(tree.error());
  collect_frames(object_at(*tree, "frameTree"), session_, frames);

  const Tab* tab = station_.tabs.find(tab_);
  const auto sessions = tab == nullptr ? std::vector<std::string>{} : tab->frame_sessions;
  const json::object none;
  for (const std::string& session : sessions) {
    const auto part = co_await call("Page.getFrameTree", none, session);
    if (part) collect_frames(object_at(*part, "frameTree"), session, frames);
  }
  co_return frames;
}

io::Task<Answer<std::string>> Page::url() {
  const auto tree = co_await call("Page.getFrameTree");
  if (!tree) co_return refused(tree.error());
  const json::object& frame = object_at(object_at(*tree, "frameTree"), "frame");
  co_return fmt::format("{}{}", text_at(frame, "url"), text_at(frame, "urlFragment"));
}

io::Task<Answer<json::object>> Page::invoke(json::object params, std::string session,
                                            json::array arguments) {
  json::array& given = params["arguments"].emplace_array();
  for (json::value& argument : arguments) {
    given.emplace_back(json::object{{"value", std::move(argument)}});
  }
  const auto called = co_await call("Runtime.callFunctionOn", std::move(params), session);
  if (!called) co_return refused(called.error());

  const json::object& result = object_at(*called, "result");
  if (!called->contains("exceptionDetails")) co_return result;
  // Only the kind: a message could carry the page's words to the model unreported.
  co_return refused(RefusalCode::invalid, text_at(result, "description").starts_with("SyntaxError")
                                              ? "the selector is not valid CSS"
                                              : "the element cannot be used in that way");
}

io::Task<Answer<json::object>> Page::run(Frame frame, std::string_view function,
                                         json::array arguments) {
  const json::object place{{"frameId", frame.id}, {"worldName", "tipstaff"}};
  const auto world = co_await call("Page.createIsolatedWorld", place, frame.session);
  if (!world) co_return refused(world.error());

  const json::object params{
      {"executionContextId", static_cast<std::int64_t>(number_at(*world, "executionContextId"))},
      {"functionDeclaration", fmt::format(with_helpers, function)}};
  co_return co_await invoke(params, frame.session, std::move(arguments));
}

io::Task<Answer<std::vector<Element>>> Page::search(std::string_view function,
                                                    json::array arguments) {
  const auto all = co_await frames();
  if (!all) co_return refused(all.error());

  std::vector<Element> found;
  for (const Frame& frame : *all) {
    const auto result = co_await run(frame, function, arguments);
    if (!result && stops_search(result.error())) co_return refused(result.error());
    if (result && result->contains("objectId")) {
      found.push_back({frame, std::string{text_at(*result, "objectId")}});
    }
  }
  co_return found;
}

io::Task<Answer<Element>> Page::find(std::string selector) {
  const json::array arguments{selector};
  const Instant deadline = station_.loop.now() + element_patience;
  while (station_.loop.now() < deadline) {
    const auto found = co_await search("(selector) => all(selector).find(shown)", arguments);
    if (!found) co_return refused(found.error());
    if (!found->empty()) co_return found->front();
    co_await io::sleep(station_.loop, beat);
  }
  co_return refused(RefusalCode::unknown, "nothing visible matches " + text::quote(selector));
}

io::Task<Answer<json::value>> Page::apply(Element element, std::string_view function,
                                          json::array arguments) {
  const json::object params{
      {"objectId", element.handle}, {"functionDeclaration", function}, {"returnByValue", true}};
  const auto result = co_await invoke(params, element.frame.session, std::move(arguments));
  if (!result) co_return refused(result.error());
  co_return result->contains("value") ? result->at("value") : json::value();
}

void Page::mark() {
  if (Tab* tab = station_.tabs.find(tab_)) tab->loading.clear();
}

io::Task<> Page::settle() {
  co_await io::sleep(station_.loop, beat);
  // A round trip, behind which come the events of whatever the page has begun.
  co_await call("Page.getFrameTree");

  const auto is_still = [this] {
    const Tab* tab = station_.tabs.find(tab_);
    return tab == nullptr || tab->loading.empty();
  };
  co_await until(station_.loop, station_.tabs.changed(), load_patience, is_still);
}

}  // namespace tipstaff::cdp
