#include "kernel/browser/methods.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "kernel/action/canonical_json.hpp"

namespace tipstaff::browser {
namespace {

/// The methods of one domain, with spaces between them.
struct MethodGroup {
  std::string_view domain;
  std::string_view methods;

  [[nodiscard]] bool has(std::string_view method) const {
    if (!method.starts_with(domain) || !method.substr(domain.size()).starts_with('.')) return false;
    const std::string_view name = method.substr(domain.size() + 1);
    for (std::string_view rest = methods; !rest.empty();) {
      const std::string_view word = rest.substr(0, rest.find(' '));
      if (word == name) return true;
      rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    }
    return false;
  }
};

/// A driver's bookkeeping, and settings that reach no further than the page.
constexpr auto arranging_methods = std::to_array<MethodGroup>({
    {"Accessibility", "disable enable"},
    {"Audits", "disable enable"},
    {"Browser",
     "getWindowBounds getWindowForTarget grantPermissions resetPermissions "
     "setContentsSize setDownloadBehavior setPermission setWindowBounds"},
    {"CSS", "disable enable"},
    {"DOM", "disable enable"},
    {"Emulation",
     "clearDeviceMetricsOverride clearGeolocationOverride clearIdleOverride "
     "setCPUThrottlingRate setDefaultBackgroundColorOverride setDeviceMetricsOverride "
     "setEmitTouchEventsForMouse setEmulatedMedia setEmulatedVisionDeficiency "
     "setFocusEmulationEnabled setGeolocationOverride setIdleOverride "
     "setLocaleOverride setScriptExecutionDisabled setScrollbarsHidden "
     "setTimezoneOverride setTouchEmulationEnabled setUserAgentOverride"},
    {"Fetch",
     "continueRequest continueResponse continueWithAuth disable enable failRequest "
     "fulfillRequest"},
    {"IO", "close"},
    {"Input", "setInterceptDrags"},
    {"Inspector", "disable enable"},
    {"Log", "clear disable enable"},
    {"Network",
     "clearBrowserCache disable emulateNetworkConditions emulateNetworkConditionsByRule enable "
     "setBlockedURLs "
     "setBypassServiceWorker setCacheDisabled setExtraHTTPHeaders setUserAgentOverride"},
    {"Page",
     "createIsolatedWorld disable enable getFrameTree getResourceTree "
     "removeScriptToEvaluateOnNewDocument screencastFrameAck setBypassCSP setFontFamilies "
     "setInterceptFileChooserDialog setLifecycleEventsEnabled stopScreencast"},
    {"Performance", "disable enable"},
    {"Runtime",
     "addBinding disable discardConsoleEntries enable releaseObject releaseObjectGroup "
     "removeBinding runIfWaitingForDebugger"},
    {"Security", "disable enable setIgnoreCertificateErrors"},
    {"Target", "detachFromTarget getTargetInfo setAutoAttach setDiscoverTargets"},
    {"WebMCP", "disable enable"},
});

/// They read what the agent has already opened, or only end or continue what it has begun.
constexpr auto plain_methods = std::to_array<MethodGroup>({
    {"Accessibility", "getChildAXNodes getFullAXTree getPartialAXTree getRootAXNode queryAXTree"},
    {"Browser", "close getVersion"},
    {"CSS",
     "getComputedStyleForNode getInlineStylesForNode getMatchedStylesForNode "
     "getStyleSheetText"},
    {"DOM",
     "describeNode focus getAttributes getBoxModel getContentQuads getDocument "
     "getFrameOwner getNodeForLocation getOuterHTML querySelector querySelectorAll "
     "requestChildNodes requestNode resolveNode scrollIntoViewIfNeeded"},
    {"DOMSnapshot", "captureSnapshot"},
    {"Fetch", "getResponseBody"},
    {"IO", "read"},
    {"Input", "cancelDragging"},
    {"Network", "clearBrowserCookies deleteCookies getResponseBody"},
    {"Page", "bringToFront close getLayoutMetrics getNavigationHistory stopLoading"},
    {"Performance", "getMetrics"},
    {"Runtime", "awaitPromise getProperties"},
    {"Storage", "clearCookies clearDataForOrigin"},
    {"Target",
     "activateTarget attachToBrowserTarget attachToTarget closeTarget "
     "createBrowserContext disposeBrowserContext getBrowserContexts getTargets"},
});

constexpr auto cookie_methods =
    std::to_array<MethodGroup>({{"Network", "setCookie setCookies"}, {"Storage", "setCookies"}});

constexpr MethodGroup own_methods{"Tipstaff", "fillLogin listLogins requestLogin"};

struct MethodFact {
  MethodGroup group;
  std::string_view fact;
};

constexpr auto judged_methods = std::to_array<MethodFact>({
    {{"Page", "navigate navigateToHistoryEntry reload"}, navigate_tool},
    {{"Target", "createTarget"}, navigate_tool},
    {{"Input", "dispatchDragEvent dispatchMouseEvent dispatchTouchEvent"}, click_tool},
    {{"Page", "handleJavaScriptDialog"}, click_tool},
    {{"Input", "imeSetComposition insertText"}, type_tool},
    {{"Input", "dispatchKeyEvent"}, press_tool},
    {{"Runtime", "callFunctionOn evaluate"}, script_tool},
    {{"Page", "addScriptToEvaluateOnNewDocument setDocumentContent"}, script_tool},
    {{"Page", "captureScreenshot printToPDF startScreencast"}, screenshot_tool},
});

constexpr std::string_view reaches_files = "it would reach local files";
constexpr std::string_view reads_cookies = "it would read stored cookies";
constexpr std::string_view skips_certificates = "it would turn off certificate checks";
constexpr std::string_view tunnels = "it would tunnel commands past the guard";

/// Refused like any unknown method, but with a cause.
constexpr auto escaping_methods = std::to_array<MethodFact>({
    {{"DOM", "getFileInfo setFileInputFiles"}, reaches_files},
    {{"Extensions", "loadUnpacked"}, reaches_files},
    {{"Page", "setDownloadBehavior"}, reaches_files},
    {{"Network", "getAllCookies getCookies"}, reads_cookies},
    {{"Page", "getCookies"}, reads_cookies},
    {{"Storage", "getCookies"}, reads_cookies},
    {{"Network", "getRequestPostData loadNetworkResource replayXHR"},
     "it would read what was sent with a login"},
    {{"Security", "handleCertificateError setOverrideCertificateErrors"}, skips_certificates},
    {{"Target", "exposeDevToolsProtocol openDevTools sendMessageToTarget setRemoteLocations"},
     tunnels},
    {{"Tethering", "bind"}, tunnels},
});

template <class Groups>
bool is_among(const Groups& groups, std::string_view method) {
  return std::ranges::any_of(groups, [&](const MethodGroup& group) { return group.has(method); });
}

template <class Facts>
std::string_view fact_about(const Facts& facts, std::string_view method) {
  for (const MethodFact& entry : facts) {
    if (entry.group.has(method)) return entry.fact;
  }
  return {};
}

// The text is passed on as it came, so Chromium must not be able to read it in another way.
Result<void> check_envelope(const CdpMessage& command, const Limits& limits) {
  const auto canonical = canonical_json(without_lone_surrogates(command.text), limits);
  if (!canonical) return failure(canonical.error());

  const std::int64_t id = command.id().value_or(first_guard_id);
  if (id <= first_guard_id || id > std::numeric_limits<std::int32_t>::max()) {
    return failure("a command's id is a 32-bit integer above -1000000");
  }
  if (command.body.contains("sessionId") && command.session().empty()) {
    return failure("its sessionId is not a session's");
  }
  return {};
}

Result<void> check_parameters(const CdpMessage& command, bool to_browser) {
  const std::string_view method = command.method();
  const json::object& params = command.params();

  const bool opens = method == "Page.navigate" || method == "Target.createTarget";
  if (opens || (method == "Fetch.continueRequest" && params.contains("url"))) {
    if (auto fit = check_destination(text_at(params, "url")); !fit) return fit;
  }
  if (method == "Page.reload" && !text_at(params, "scriptToEvaluateOnLoad").empty()) {
    return failure(
        "its script would not be judged as one: use Page.addScriptToEvaluateOnNewDocument");
  }
  if (method == "Target.createBrowserContext") {
    if (params.contains("proxyServer") || params.contains("proxyBypassList")) {
      return failure("it would use another proxy than the gate");
    }
    if (params.contains("originsWithUniversalNetworkAccess")) {
      return failure("it would turn off the same-origin rules");
    }
  }
  if (method == "Security.setIgnoreCertificateErrors" && flag_at(params, "ignore")) {
    return failure(std::string{skips_certificates});
  }
  if (method == "Input.dispatchDragEvent" &&
      !array_at(object_at(params, "data"), "files").empty()) {
    return failure(std::string{reaches_files});
  }

  const bool attaches = method == "Target.attachToTarget" ||
                        (method == "Target.setAutoAttach" && flag_at(params, "autoAttach"));
  if (attaches && !flag_at(params, "flatten")) {
    return failure("without `flatten`, " + std::string{tunnels});
  }
  if (method == "Fetch.enable" && to_browser) {
    return failure("it would see the requests of a person's login: intercept in each tab");
  }
  return {};
}

/// A press is judged, and not each move and release around it.
bool is_judged(const CdpMessage& command) {
  const json::object& params = command.params();
  if (command.method() == "Page.addScriptToEvaluateOnNewDocument") {
    return !text_at(params, "source").empty();
  }
  const std::string_view type = text_at(params, "type");
  if (command.method() == "Input.dispatchKeyEvent") return type != "keyUp";
  if (command.method() != "Input.dispatchMouseEvent") return true;
  return type != "mouseMoved" && type != "mouseReleased" && type != "mouseWheel";
}

/// Without what differs from tab to tab, so that an approval still fits when a script tries again.
json::object arguments_of(const CdpMessage& command, std::string_view tool) {
  json::object arguments = command.params();
  for (const char* key : {"frameId", "browserContextId", "referrerPolicy", "transitionType"}) {
    arguments.erase(key);
  }
  const bool opens =
      command.method() == "Page.navigate" || command.method() == "Target.createTarget";
  if (!opens && tool != type_tool) arguments["method"] = command.method();
  return arguments;
}

}  // namespace

Result<Handling> classify(const CdpMessage& command, bool to_browser, const Limits& limits) {
  const auto fit = check_envelope(command, limits).and_then([&] {
    return check_parameters(command, to_browser);
  });
  if (!fit) return failure(fit.error());

  const std::string_view method = command.method();
  if (is_among(arranging_methods, method)) return Handling{.in_pause = InPause::delayed};
  if (is_among(plain_methods, method)) return Handling{};
  if (is_among(cookie_methods, method)) return Handling{.sets_cookies = true};
  if (own_methods.has(method)) return Handling{.is_own = true};

  if (const std::string_view tool = fact_about(judged_methods, method); !tool.empty()) {
    Handling handling;
    if (method == "Page.addScriptToEvaluateOnNewDocument") handling.in_pause = InPause::delayed;
    if (is_judged(command)) handling.intent = {tool, arguments_of(command, tool)};
    return handling;
  }

  const std::string_view cause = fact_about(escaping_methods, method);
  return failure(std::string{cause.empty() ? "the guard does not know this method" : cause});
}

bool asks_for_handle(const CdpMessage& command) {
  return command.method() == "Runtime.evaluate" && command.params().contains("contextId") &&
         !flag_at(command.params(), "returnByValue");
}

}  // namespace tipstaff::browser
