#include "adapters/console/site.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <boost/json/value.hpp>

#include "actors/capabilities/background.hpp"
#include "adapters/console/assets.hpp"
#include "adapters/console/routes.hpp"

namespace tipstaff::console {
namespace {

WebResponse serve_asset(const WebRequest& request) {
  const auto asset = std::ranges::find(assets(), request.path, &Asset::path);
  if (asset == assets().end()) return problem(HttpStatus::not_found, "there is no such page");
  if (request.method != "GET" && request.method != "HEAD") {
    return problem(HttpStatus::method_not_allowed, "a page takes GET");
  }
  return {.type = asset->type, .body = std::string{asset->content}};
}

WebResponse not_logged_in() {
  return problem(HttpStatus::unauthorized, "not logged in: run `tipstaff console`");
}

}  // namespace

Site::Site(capabilities::Services& services, const os::Home& home, std::uint16_t port,
           const ConsoleOptions& options)
    : services_{services},
      cookie_name_{fmt::format("tipstaff_{}", port)},
      guard_{port, options},
      logins_{home.keys() / "console.logins"},
      changes_{services.runtime},
      history_{services.runtime} {}

api::ConsoleLink Site::mint_link() {
  const capabilities::PersonLock& lock = services_.person_lock;
  const std::string code = logins_.mint_code(lock.fingerprint(), now());
  return {.url = fmt::format("{}/#login={}", guard_.own_origin(), code),
          .expires = now() + link_lifetime,
          .passphrase = lock.has_passphrase()};
}

io::Task<WebResponse> Site::answer(const WebRequest& request) {
  const Result<std::string> identity =
      guard_.screen(request).and_then([&] { return guard_.vouched_identity(request); });
  if (!identity) co_return problem(HttpStatus::forbidden, identity.error());
  if (!request.path.starts_with("/api/")) co_return serve_asset(request);

  // Even reading is a POST, because a browser then always says which page is asking.
  if (request.method != "POST") {
    co_return problem(HttpStatus::method_not_allowed, "a call takes POST");
  }
  co_return co_await answer_call(request, *identity);
}

io::Task<WebResponse> Site::answer_call(const WebRequest& request, std::string identity) {
  if (request.path == "/api/hello") co_return greet(identity);

  const bool logging_in = request.path == "/api/login";
  const std::optional<std::string> login = login_of(request, identity);
  if (!login && !logging_in) co_return not_logged_in();

  const auto given = Parameters::parse(request.body);
  if (!given) co_return problem(HttpStatus::bad_request, given.error());
  if (logging_in) co_return co_await log_in(request, *given, identity);
  if (login && request.path == "/api/logout") {
    io::Task<WebResponse> leaving = log_out(request, *login);
    co_return co_await leaving;
  }

  const Route route = find_route(request.path);
  if (route == nullptr) co_return problem(HttpStatus::not_found, "there is no such call");

  const std::string place = identity.empty() ? "console" : identity + " at the console";
  const auto person = capabilities::share<capabilities::Person>(services_, services_, place);
  const Visit visit{*person, *given, services_.runtime, changes_, history_, services_.browsers};
  co_return co_await route(visit);
}

WebResponse Site::greet(const std::string& identity) const {
  return reply_with(boost::json::object{{"boot", logins_.boot()},
                                        {"passphrase", services_.person_lock.has_passphrase()},
                                        {"identity", identity}});
}

io::Task<WebResponse> Site::log_in(const WebRequest& request, const Parameters& given,
                                   std::string identity) {
  capabilities::PersonLock& lock = services_.person_lock;
  const Digest person = lock.fingerprint();

  if (const std::string passphrase = given.text("passphrase"); !passphrase.empty()) {
    io::Pending<Answer<void>> tried;
    lock.try_passphrase(passphrase, tried.setter());
    const auto right = co_await tried.get();
    if (!right) co_return reply_with(right.error());
  } else if (identity.empty() && !logins_.redeem(given.text("code"), person, now())) {
    co_return problem(HttpStatus::forbidden, "that link has been used, or has expired");
  }

  // A passphrase is there so that no file of the user's is enough to consent.
  const bool lasting = identity.empty() && !lock.has_passphrase();
  const Admission admission =
      logins_.admit({.identity = std::move(identity), .lasting = lasting}, person, now());
  co_await save_logins();

  WebResponse response = reply_with(boost::json::object{{"key", admission.key}});
  response.fields = {{"Set-Cookie", cookie_field(request, admission.cookie, login_lifetime)}};
  co_return response;
}

io::Task<WebResponse> Site::log_out(const WebRequest& request, std::string login) {
  logins_.end(login);
  co_await save_logins();

  WebResponse response;
  response.fields = {{"Set-Cookie", cookie_field(request, "", Duration::zero())}};
  co_return response;
}

/// It waits for the disk, so it is done beside the loop.
io::Task<> Site::save_logins() {
  const std::function<void()> saving = logins_.take_saving();
  if (!saving) co_return;

  const std::function<Answer<void>()> work = [saving] {
    saving();
    return Answer<void>{};
  };
  io::Pending<Answer<void>> saved;
  capabilities::background_of(services_).run<void>({}, 0, work, saved.setter());
  const Answer<void> done = co_await saved.get();
  if (!done) saving();
}

std::optional<std::string> Site::login_of(const WebRequest& request,
                                          std::string_view identity) const {
  const std::vector<std::string_view> cookies = request.cookies(cookie_name_);
  return logins_.find({.cookies = cookies,
                       .token = request.only("x-tipstaff-token"),
                       .origin = request.only("origin"),
                       .identity = identity,
                       .person = services_.person_lock.fingerprint()},
                      now());
}

std::string Site::cookie_field(const WebRequest& request, std::string_view value,
                               Duration lifetime) const {
  return fmt::format("{}={}; Path=/api; Max-Age={}; HttpOnly; SameSite=Strict{}", cookie_name_,
                     value, lifetime / std::chrono::seconds{1},
                     request.only("origin").starts_with("https:") ? "; Secure" : "");
}

}  // namespace tipstaff::console
