#include "kernel/secret/login.hpp"

#include "kernel/secret/login_body.hpp"
#include "kernel/suffix/domain.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::test {
namespace {

bool site_serves(std::string_view site, const std::string& host, std::uint16_t port = 443) {
  const SiteLogin login{secret::parse_site(site).value(), "ada", {{{"sso.test"}}}};
  return secret::serves(login, {host}, port, net::registrable_domain({host}));
}

bool carries_password(std::string_view type, std::string_view body, std::string field = "pw") {
  const secret::Ticket ticket{.placeholder = "Tip1x", .field = std::move(field)};
  return secret::find_password_field(type, body, ticket).has_value();
}

std::string with_hidden(std::vector<secret::Substitution> words, std::string_view text) {
  secret::Replacer replacer{std::make_shared<secret::Substitutions>(std::move(words))};
  return std::string{replacer.feed(text, true)};
}

}  // namespace

TEST_CASE("A login serves its site, its aliases and the names below them") {
  CHECK(site_serves("shop.test", "shop.test"));
  CHECK(site_serves("https://Shop.test/login", "a.b.shop.test"));
  CHECK(site_serves("shop.test", "id.sso.test"));
  CHECK(site_serves("shop.co.uk", "www.shop.co.uk"));

  CHECK_FALSE(site_serves("shop.test", "myshop.test"));
  CHECK_FALSE(site_serves("shop.test", "shop.test.evil.test"));
  CHECK_FALSE(site_serves("www.shop.test", "shop.test"));
  CHECK_FALSE(site_serves("shop.test:8443", "shop.test"));
}

TEST_CASE("A login never reaches across a public suffix") {
  CHECK_FALSE(site_serves("co.uk", "shop.co.uk"));
  CHECK_FALSE(site_serves("github.io", "anybody.github.io"));
  CHECK_FALSE(site_serves("amazonaws.com", "bucket.s3.amazonaws.com"));
  CHECK_FALSE(site_serves("amazonaws.com", "s3.amazonaws.com"));
  CHECK(site_serves("mine.github.io", "www.mine.github.io"));
}

TEST_CASE("A password leaves only on a ticket, over TLS, for its site") {
  const SiteLogin login{{{"shop.test"}}, "ada"};
  const SecretUse good{.host = {"shop.test"},
                       .secure = true,
                       .binding = secret::binding_for(login),
                       .login = LoginUse{.domain = {"shop.test"}}};
  CHECK_FALSE(secret::reason_to_withhold_login(good));

  std::vector<SecretUse> bad(4, good);
  bad[0].secure = false;
  bad[1].login.reset();
  bad[2].host = {"other.test"};
  bad[3].binding->login.reset();
  for (const SecretUse& use : bad) {
    CHECK(secret::reason_to_withhold_login(use));
  }
}

TEST_CASE("A placeholder counts only as the whole value of its field") {
  constexpr std::string_view form = "application/x-www-form-urlencoded; charset=UTF-8";
  CHECK(carries_password(form, "pw=Tip1x"));
  CHECK(carries_password(form, "note=Tip1x&pw=Tip1x&go=1"));
  CHECK(carries_password(form, "user%5Bpass+word%5D=Tip1x", "user[pass word]"));
  CHECK(carries_password(form, "Password=Tip1x", ""));
  for (const auto* body : {"note=Tip1x", "pw=Tip1x1", "pw=1Tip1x", "note=pw=Tip1x", "xpw=Tip1x",
                           "Tip1x", "pw=Tip1x="}) {
    CHECK_FALSE(carries_password(form, body));
  }
  CHECK_FALSE(carries_password(form, "comment=Tip1x", ""));
  CHECK_FALSE(carries_password("text/plain", "pw=Tip1x"));

  constexpr std::string_view json = "application/json";
  CHECK(carries_password(json, R"({"user": "ada", "pw" : "Tip1x"})"));
  CHECK(carries_password(json, R"({"user":{"pw":"Tip1x"}})", "user[pw]"));
  for (const auto* body : {R"({"note":"Tip1x"})", R"({"pw":"Tip1x!"})", R"({"pw":["Tip1x"]})",
                           R"({"note":"{\"pw\":\"Tip1x\"}"})", R"({"a\"pw":"Tip1x"})",
                           R"({"Tip1x":1})", R"(note={"pw":"Tip1x"})"}) {
    CHECK_FALSE(carries_password(json, body));
  }
}

TEST_CASE("A ticket is for one session, one use and a short time") {
  const Instant now{};
  const auto ticket = [&](std::string placeholder) {
    return secret::Ticket{.placeholder = std::move(placeholder),
                          .session = {"s"},
                          .expires = now + secret::ticket_life};
  };
  secret::Tickets tickets;
  tickets.issue(ticket("first"), now);
  tickets.issue(ticket("second"), now);

  CHECK(tickets.held_by({"other"}, now).empty());
  CHECK(tickets.held_by({"s"}, now).size() == 1);
  CHECK_FALSE(tickets.spend("first", now));
  CHECK_FALSE(tickets.spend("second", now + secret::ticket_life));
  CHECK(tickets.spend("second", now));
  CHECK_FALSE(tickets.spend("second", now));

  tickets.issue(ticket("third"), now);
  tickets.drop_expired(now);
  CHECK(tickets.any());
  tickets.drop_expired(now + secret::ticket_life);
  CHECK_FALSE(tickets.any());
}

TEST_CASE("A password that could be a word is hidden only where it is echoed") {
  CHECK(with_hidden(secret::disguises_of_password("c0rrect horse"), "x=c0rrect+horse") ==
        "x=hidden-by-tipstaff");
  CHECK(with_hidden(secret::disguises_of_password("id"), R"({"id":1})") == R"({"id":1})");
  CHECK(with_hidden(secret::echoes_of_password("id"), R"(<p id=valid>id</p>)") ==
        R"(<p id=valid>hidden-by-tipstaff</p>)");
}

}  // namespace tipstaff::test
