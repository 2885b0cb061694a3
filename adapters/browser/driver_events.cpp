// What a driver hears.
#include "adapters/browser/driver.hpp"

namespace tipstaff::cdp {

void Driver::hear(CdpMessage& message) {
  const bool is_paused = station_.turn.persons;
  if (!message.id()) {
    if (!track_targets(message)) return;
    if (is_paused) unblock(message);
    if (!filter_.passes(message, is_paused)) return;
    browser::withhold_credentials(message, station_.turn.typed);
  } else if (!is_awaited(message)) {
    return;
  }

  std::string text =
      message.session() == root_ ? browser::without_session(message) : std::move(message.text);
  if (!is_paused) return send(text);
  if (held_bytes_ > largest_backlog) return dismiss("too much happened while it was paused");
  held_bytes_ += text.size();
  kept_back_.push_back(std::move(text));
}

/// Not if the driver was told "paused" in its place.
bool Driver::is_awaited(const CdpMessage& reply) {
  const auto action = under_way_.extract({std::string{reply.session()}, reply.id().value_or(0)});
  return action.empty() || !action.mapped().interrupted;
}

/// Whether the driver may hear of it.
bool Driver::track_targets(const CdpMessage& event) {
  const std::string_view method = event.method();
  if (!method.starts_with("Target.")) return true;

  const json::object& params = event.params();
  const std::string session{text_at(params, "sessionId")};
  if (method == "Target.detachedFromTarget") {
    std::erase_if(under_way_, [&](const auto& action) { return action.first.first == session; });
    return sessions_.erase(session) > 0;
  }

  const json::object& info = object_at(params, "targetInfo");
  const std::string id{text_at(info.empty() ? params : info, "targetId")};
  const std::string_view type = text_at(info, "type");
  const bool attached = method == "Target.attachedToTarget";
  if (attached || method == "Target.targetCreated") {
    const bool is_private = station_.turn.private_tabs && (type == "page" || type == "tab");
    if (is_private || !browser::is_web_target(info)) hidden_.insert(id);
  }
  if (method == "Target.targetDestroyed") return hidden_.erase(id) == 0;

  const bool is_hidden = hidden_.contains(id);
  if (attached && is_hidden) {
    station_.link.tell(session, "Runtime.runIfWaitingForDebugger");
    station_.link.tell(event.session(), "Target.detachFromTarget", {{"sessionId", session}});
  } else if (attached) {
    sessions_[session] = {id, type == "browser"};
  }
  return !is_hidden;
}

/// Does in the driver's place whatever the page waits for, so that it works for the person.
void Driver::unblock(const CdpMessage& event) {
  const json::object& params = event.params();
  const std::string_view request = text_at(params, "requestId");
  Link& link = station_.link;

  if (event.method() == "Target.attachedToTarget") {
    link.tell(text_at(params, "sessionId"), "Runtime.runIfWaitingForDebugger");
  } else if (event.method() == "Fetch.requestPaused") {
    link.tell(event.session(), "Fetch.continueRequest", {{"requestId", request}});
  } else if (event.method() == "Fetch.authRequired") {
    link.tell(
        event.session(), "Fetch.continueWithAuth",
        {{"requestId", request}, {"authChallengeResponse", json::object{{"response", "Default"}}}});
  } else if (event.method() == "Page.screencastFrame") {
    link.tell(event.session(), "Page.screencastFrameAck",
              {{"sessionId", static_cast<std::int64_t>(number_at(params, "sessionId"))}});
  }
}

}  // namespace tipstaff::cdp
