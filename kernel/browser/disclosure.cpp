#include "kernel/browser/disclosure.hpp"

#include <algorithm>
#include <initializer_list>

#include <boost/json/serialize.hpp>

#include "kernel/text/ascii.hpp"

namespace tipstaff::browser {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_credential_header(std::string_view name) {
  return is_one_of(text::lower_case(name),
                   {"cookie", "set-cookie", "authorization", "proxy-authorization"});
}

bool is_withheld_member(std::string_view key, bool bodies) {
  return is_credential_header(key) ||
         is_one_of(key, {"headersText", "requestHeadersText", "rawCookieLine"}) ||
         (bodies && is_one_of(key, {"postData", "postDataEntries", "hasPostData"}));
}

/// Whether it changed anything. Headers come as members, and as lists of names and values.
bool strip_credentials(json::value& value, bool bodies) {
  bool changed = false;
  if (json::array* items = value.if_array()) {
    for (auto* item = items->begin(); item != items->end();) {
      const bool withheld = is_credential_header(text_at(object_of(*item), "name"));
      changed = withheld || strip_credentials(*item, bodies) || changed;
      item = withheld ? items->erase(item) : item + 1;
    }
  } else if (json::object* members = value.if_object()) {
    for (auto* member = members->begin(); member != members->end();) {
      if (member->key().ends_with("Cookies") && member->value().is_array()) {
        changed = changed || !member->value().get_array().empty();
        member->value().get_array().clear();
      }
      const bool withheld = is_withheld_member(member->key(), bodies);
      changed = withheld || strip_credentials(member->value(), bodies) || changed;
      member = withheld ? members->erase(member) : member + 1;
    }
  }
  return changed;
}

bool tells_structure(std::string_view method) {
  return method.starts_with("Target.") || method.starts_with("Inspector.") ||
         method.starts_with("Page.frame") || method.starts_with("Runtime.executionContext") ||
         is_one_of(method,
                   {"Page.domContentEventFired", "Page.lifecycleEvent", "Page.loadEventFired",
                    "Page.navigatedWithinDocument", "DOM.documentUpdated"});
}

bool concludes_request(std::string_view method) {
  return is_one_of(method, {"Network.responseReceived", "Network.responseReceivedExtraInfo",
                            "Network.loadingFinished", "Network.loadingFailed"});
}

}  // namespace

void withhold_credentials(CdpMessage& event, bool bodies) {
  const std::string_view domain = event.method().substr(0, event.method().find('.'));
  json::value* params = event.body.if_contains("params");
  if (params == nullptr || !is_one_of(domain, {"Network", "Fetch", "Audits"})) return;
  if (strip_credentials(*params, bodies)) event.text = json::serialize(event.body);
}

bool is_web_target(const json::object& target_info) {
  const std::string_view url = text_at(target_info, "url");
  return is_one_of(url.substr(0, url.find(':')),
                   {"", "about", "blob", "chrome-error", "data", "http", "https"});
}

bool PauseFilter::passes(const CdpMessage& event, bool paused) {
  const std::string_view method = event.method();
  if (!method.starts_with("Network.")) return !paused || tells_structure(method);

  const std::string_view request = text_at(event.params(), "requestId");
  if (paused && method == "Network.requestWillBeSent") unheard_.emplace(request);

  const auto unheard = unheard_.find(request);
  if (unheard == unheard_.end()) return !paused || concludes_request(method);
  if (method == "Network.loadingFinished" || method == "Network.loadingFailed") {
    unheard_.erase(unheard);
    // A request that began earlier and was redirected must not stay open for the driver.
    return true;
  }
  return false;
}

}  // namespace tipstaff::browser
