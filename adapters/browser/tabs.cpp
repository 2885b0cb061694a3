#include "adapters/browser/tabs.hpp"

#include <algorithm>

#include "kernel/browser/disclosure.hpp"

namespace tipstaff::cdp {
namespace {

constexpr Duration attach_patience = std::chrono::seconds{30};

}  // namespace

Tabs::Tabs(actors::Loop& loop, Link& link) : loop_{loop}, link_{link}, changed_{loop} {
  link_.tell("", "Target.setDiscoverTargets", {{"discover", true}});
}

void Tabs::see(const CdpMessage& event) {
  if (event.session().empty()) return see_target(event.method(), event.params());
  if (Tab* tab = with_session(event.session())) see_page(*tab, event);
}

void Tabs::see_target(std::string_view method, const json::object& params) {
  if (method == "Target.targetDestroyed") {
    std::erase_if(tabs_, [&](const Tab& tab) { return tab.id == text_at(params, "targetId"); });
    if (front() == nullptr && !tabs_.empty()) front_ = tabs_.back().id;
    return touch();
  }

  const json::object& info = object_at(params, "targetInfo");
  const std::string id{text_at(info, "targetId")};
  if (method == "Target.targetCreated" && text_at(info, "type") == "page" &&
      browser::is_web_target(info)) {
    tabs_.push_back({.id = id, .context = std::string{text_at(info, "browserContextId")}});
    front_ = id;
    link_.tell("", "Target.attachToTarget", {{"targetId", id}, {"flatten", true}});
  }

  Tab* tab = find(id);
  if (tab == nullptr) return;
  tab->url = text_at(info, "url");
  tab->title = text_at(info, "title");
  if (method == "Target.attachedToTarget") {
    tab->session = text_at(params, "sessionId");
    follow(tab->session);
  }
  touch();
}

void Tabs::see_page(Tab& tab, const CdpMessage& event) {
  const std::string_view method = event.method();
  const json::object& params = event.params();
  const std::string frame{text_at(params, "frameId")};

  if (method == "Target.attachedToTarget") {
    follow(tab.frame_sessions.emplace_back(text_at(params, "sessionId")));
  } else if (method == "Target.detachedFromTarget") {
    std::erase(tab.frame_sessions, text_at(params, "sessionId"));
  } else if (method == "Page.frameStartedLoading" ||
             (method == "Page.frameRequestedNavigation" &&
              text_at(params, "disposition") == "currentTab")) {
    tab.loading.insert(frame);
  } else if (method == "Page.frameStoppedLoading" || method == "Page.frameDetached") {
    tab.loading.erase(frame);
  } else if (method == "Page.javascriptDialogOpening") {
    tab.dialog = text_at(params, "message");
  } else if (method == "Page.javascriptDialogClosed") {
    tab.dialog.reset();
  } else {
    return;
  }
  touch();
}

void Tabs::follow(std::string_view session) {
  link_.tell(session, "Page.enable");
  link_.tell(session, "Target.setAutoAttach",
             {{"autoAttach", true},
              {"waitForDebuggerOnStart", false},
              {"flatten", true},
              {"filter", json::array{json::object{{"type", "iframe"}}}}});
}

Tab* Tabs::find(std::string_view id) {
  const auto tab = std::ranges::find(tabs_, id, &Tab::id);
  return tab == tabs_.end() ? nullptr : &*tab;
}

Tab* Tabs::with_session(std::string_view session) {
  const auto tab = std::ranges::find_if(tabs_, [&](const Tab& one) {
    return one.session == session || std::ranges::count(one.frame_sessions, session) > 0;
  });
  return tab == tabs_.end() ? nullptr : &*tab;
}

void Tabs::choose(std::string_view id) {
  if (id == front_ || find(id) == nullptr) return;
  front_ = id;
  touch();
}

void Tabs::touch() {
  ++version_;
  changed_.ring();
}

io::Task<Answer<Tab>> Tabs::open(std::string context) {
  json::object params{{"url", "about:blank"}};

  // The default context has an id too, which is not one that can be asked for.
  const auto contexts = co_await link_.call("", "Target.getBrowserContexts");
  if (!contexts) co_return refused(contexts.error());
  for (const json::value& id : array_at(*contexts, "browserContextIds")) {
    if (id.is_string() && id.get_string() == context) params["browserContextId"] = context;
  }

  const auto made = co_await link_.call("", "Target.createTarget", params);
  if (!made) co_return refused(made.error());
  const std::string id{text_at(*made, "targetId")};
  co_return co_await attached(id);
}

io::Task<Answer<Tab>> Tabs::reach(std::string id) {
  if (id.empty() && front() == nullptr) return open();
  return attached(id.empty() ? front_ : std::move(id));
}

io::Task<Answer<Tab>> Tabs::attached(std::string id) {
  const auto is_settled = [&] { return find(id) == nullptr || !find(id)->session.empty(); };
  const bool settled = co_await until(loop_, changed_, attach_patience, is_settled);
  if (!settled || find(id) == nullptr)
    co_return refused(RefusalCode::unknown, "the tab has closed");
  co_return *find(id);
}

}  // namespace tipstaff::cdp
