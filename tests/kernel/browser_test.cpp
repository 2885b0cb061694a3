#include <fmt/core.h>

#include "kernel/browser/control.hpp"
#include "kernel/browser/disclosure.hpp"
#include "kernel/browser/methods.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::test {
namespace {

using namespace std::chrono_literals;

browser::CdpMessage cdp(std::string_view method, std::string_view params = "{}") {
  return browser::parse_message(
             fmt::format(R"({{"id":1,"method":"{}","params":{}}})", method, params))
      .value();
}

/// The tool that it is judged as, "-" for none, or "refused".
std::string_view handled(std::string_view method, std::string_view params = "{}",
                         bool to_browser = false) {
  const auto handling = browser::classify(cdp(method, params), to_browser);
  if (!handling) return "refused";
  return handling->intent ? handling->intent->tool : "-";
}

bool is_sink(std::string_view url) {
  return browser::traits_of({browser::navigate_tool, {{"url", url}}}, {Host{"bank.test"}}).sink;
}

}  // namespace

TEST_CASE("a browser command is known by its whole name, or refused") {
  CHECK(handled("Page.enable") == "-");
  for (const char* method : {"", "Page", "Page.", "Page.enab", "page.enable", "Pages.enable",
                             "Page.enable ", "Page.disable enable", "Debugger.enable"}) {
    CHECK(handled(method) == "refused");
  }
}

TEST_CASE("a browser's presses, navigations and scripts are judged, and its bookkeeping is not") {
  CHECK(handled("Input.dispatchMouseEvent", R"({"type":"mousePressed"})") == browser::click_tool);
  CHECK(handled("Input.dispatchMouseEvent", R"({"type":"mouseMoved"})") == "-");
  CHECK(handled("Input.dispatchKeyEvent", R"({"type":"char"})") == browser::press_tool);
  CHECK(handled("Target.createTarget", R"({"url":"HTTPS://a.test"})") == browser::navigate_tool);
  CHECK(handled("Page.addScriptToEvaluateOnNewDocument", R"({"source":"1"})") ==
        browser::script_tool);
  CHECK(handled("Page.addScriptToEvaluateOnNewDocument", R"({"source":""})") == "-");
}

TEST_CASE("a browser command is refused for parameters that would escape") {
  for (const char* url : {"file:///", "FILE:///", " file:///", "\\u0066ile:///", "javascript:1",
                          "about:version", "about:blank/../x", "/etc/passwd", ""}) {
    const std::string params = fmt::format(R"({{"url":"{}"}})", url);
    CHECK(handled("Page.navigate", params) == "refused");
    CHECK(handled("Fetch.continueRequest", params) == "refused");
  }
  CHECK(handled("Fetch.continueRequest") == "-");
  CHECK(handled("Input.dispatchDragEvent", R"({"data":{"files":["/a"]}})") == "refused");
  CHECK(handled("Target.attachToTarget", R"({"targetId":"a"})") == "refused");
  CHECK(handled("Target.createBrowserContext", R"({"proxyBypassList":"*"})") == "refused");
  CHECK(handled("Page.navigate", R"({"url":"file:///","url":"about:blank"})") == "refused");
  CHECK(handled("Fetch.enable") == "-");
  CHECK(handled("Fetch.enable", "{}", true) == "refused");
}

TEST_CASE("a browser's navigation is a sink unless it stays where it is logged in") {
  CHECK_FALSE(is_sink("https://BANK.test:8443/a b?c"));
  CHECK_FALSE(is_sink("about:blank"));
  for (const char* url : {"https://evil.test", "https://bank.test.evil.test", "data:,a://bank.test",
                          "https://bank.test@evil.test/", "https://evil.test\\@bank.test/"}) {
    CHECK(is_sink(url));
  }
}

TEST_CASE("a browser's events lose their cookies and authorization, in every form") {
  auto event = cdp("Network.x", R"({"headers":{"COOKIE":"s3","Accept":"kept"},"headersText":"s3",
    "responseHeaders":[{"name":"Set-Cookie","value":"s3"},{"name":"Age","value":"kept"}],
    "associatedCookies":[{"cookie":{"value":"s3"}}],
    "request":{"postData":"typed","headers":{"Proxy-Authorization":"s3"}}})");

  browser::withhold_credentials(event, false);
  CHECK(event.text.find("s3") == std::string::npos);
  CHECK(event.text.find("kept") < event.text.rfind("kept"));
  CHECK(event.text.find("typed") != std::string::npos);

  browser::withhold_credentials(event, true);
  CHECK(event.text.find("typed") == std::string::npos);
}

TEST_CASE("a browser's own pages are not the web") {
  CHECK(browser::is_web_target({{"url", "https://a.test/"}}));
  CHECK_FALSE(browser::is_web_target({{"url", "chrome://settings/"}}));
  CHECK_FALSE(browser::is_web_target({{"url", "chrome-extension://a/b.js"}}));
}

TEST_CASE("a browser's message keeps its text when its session is put in and taken out") {
  const std::string text = R"({"id":1,"result":{"n":0.30000000000000004,"s":"\ud800\\ud800"}})";
  const auto message = browser::parse_message(browser::in_session(text, "AB"));

  REQUIRE(message);
  CHECK(message->session() == "AB");
  CHECK(browser::without_session(*message) == text);
  CHECK(browser::without_lone_surrogates(R"(\ud83d\ude00\ude00\\ud800)") ==
        R"(\ud83d\ude00\ufffd\\ud800)");
}

TEST_CASE("a browser's hold lasts while it is renewed, and input for 30 seconds") {
  const Instant start{100h};
  browser::Control control;
  CHECK_FALSE(control.paused(start));

  control.take(start);
  control.renew(start + 9s);
  CHECK(control.held_since(start + 18s) == start);
  control.renew(start + 19s);
  CHECK_FALSE(control.paused(start + 19s));

  control.note_input(start + 20s);
  CHECK(control.paused(start + 49s));
  CHECK_FALSE(control.held_since(start + 21s));
  CHECK_FALSE(control.paused(start + 50s));

  control.note_input(start + 60s);
  control.hand_back();
  CHECK_FALSE(control.paused(start + 60s));
}

TEST_CASE("a browser waits five minutes for a login, and then only while the console is there") {
  const Instant start{100h};
  browser::Control control;
  control.begin_login(start);
  CHECK(control.logging_in(start + 299s));
  CHECK_FALSE(control.paused(start + 300s));

  control.note_input(start + 10s);
  CHECK(control.logging_in(start + 39s));
  CHECK_FALSE(control.paused(start + 40s));

  control.take(start + 50s);
  CHECK_FALSE(control.logging_in(start + 50s));
}

}  // namespace tipstaff::test
