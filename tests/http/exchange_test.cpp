// What the proxy does when the gate's mind changes, and what it promises to filters.
#include <chrono>

#include "adapters/http/filter.hpp"
#include "adapters/net/wait.hpp"
#include "tests/http/rig.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::test {
namespace {

constexpr std::string_view empty_answer = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n";
constexpr std::string_view streamed = "Transfer-Encoding: chunked\r\n";

template <class Made, class... Arguments>
http::FilterMaker maker_of(Arguments... arguments) {
  return
      [=](const http::Passage& passage) { return std::make_unique<Made>(passage, arguments...); };
}

/// Holds both bodies back to their ends, waits a turn, and sends them with its mark added.
class Marker final : public http::Filter {
 public:
  Marker(const http::Passage& passage, char mark, bool declares)
      : loop_{&passage.runtime.loop()}, mark_{mark}, declares_{declares} {}

  io::Task<http::Objection> request_head(http::RequestHead& head) override { return declare(head); }
  io::Task<http::Objection> response_head(http::ResponseHead& head,
                                          http::Inflow& /*body*/) override {
    return declare(head);
  }
  io::Task<http::Objection> request_body(http::Piece& piece) override { return mark(piece, out_); }
  io::Task<http::Objection> response_body(http::Piece& piece) override { return mark(piece, in_); }

 private:
  io::Task<http::Objection> declare(http::Head& head) const {
    if (declares_) http::let_resize(head);
    co_return std::nullopt;
  }

  io::Task<http::Objection> mark(http::Piece& piece, std::string& held) const {
    co_await io::yield(*loop_);
    held += std::exchange(piece.bytes, {});
    if (piece.last) piece.bytes = held += mark_;
    co_return std::nullopt;
  }

  actors::Loop* loop_;
  char mark_;
  bool declares_;
  std::string out_;
  std::string in_;
};

class Censor final : public http::Filter {
 public:
  explicit Censor(const http::Passage& /*passage*/) {}

  io::Task<http::Objection> request_body(http::Piece& piece) override {
    if (has(piece.bytes, "!")) co_return http::unavailable("of the censor");
    co_return std::nullopt;
  }
};

class Rewriter final : public http::Filter {
 public:
  explicit Rewriter(const http::Passage& passage) : body_{&passage.body} {}

  io::Task<http::Objection> request_head(http::RequestHead& /*head*/) override {
    co_await body_->hold(kibibyte);
    body_->held() += " and more";
    co_return std::nullopt;
  }

  io::Task<http::Objection> response_head(http::ResponseHead& /*head*/,
                                          http::Inflow& body) override {
    co_await body.hold(kibibyte);
    body.held() += " and back";
    co_return std::nullopt;
  }

 private:
  http::Inflow* body_;
};

bool opens_a_hold(const Record& record) {
  return record.stream.machine == Machine::hold;
}

}  // namespace

TEST_CASE("An exchange is recorded with its status and its bytes") {
  Rig rig;
  const Wire client = rig.client();
  client.send(rig.request("POST", "/a?b", "Content-Length: 3\r\n") + "abc");

  const Wire origin = rig.origin.accept();
  CHECK(origin.until("abc").starts_with("POST /a?b HTTP/1.1\r\n"));
  origin.send("HTTP/1.1 201 Made\r\nContent-Length: 5\r\n\r\nhello");
  CHECK(client.until("hello") == "HTTP/1.1 201 Made\r\nContent-Length: 5\r\n\r\nhello");

  const auto finish = rig.recorded<gate::Finish>();
  CHECK(finish.attempt == rig.recorded<gate::Judge>().attempt);
  CHECK(finish.status == 201);
  CHECK(finish.bytes_sent == 3);
  CHECK(finish.bytes_received == 5);
  CHECK(finish.failure.empty());
}

TEST_CASE("Nothing is dialled when the verdict cannot be recorded") {
  Rig rig;
  rig.on_loop([&] { rig.log.broken = true; });

  const Wire client = rig.client();
  client.send(rig.request("GET", "/"));
  const std::string head = client.head();
  CHECK(head.starts_with("HTTP/1.1 503 "));
  CHECK(has(head, "the disk is full"));
  CHECK_FALSE(rig.origin.has_caller());
}

TEST_CASE("No exception in the policy opens a port of the daemon's own") {
  Rig rig;
  rig.on_loop([&] { rig.proxy->shield(rig.origin.port); });

  const Wire client = rig.client();
  client.send(rig.request("GET", "/"));
  CHECK(client.head().starts_with("HTTP/1.1 403 "));
  CHECK_FALSE(rig.origin.has_caller());
}

TEST_CASE("An origin's connection is kept only while the taint that it was vetted under stands") {
  Rig rig;
  const Wire client = rig.client();
  client.send(rig.request("GET", "/1"));
  const Wire first = rig.origin.accept();
  CHECK(has(first.head(), "/1"));
  first.send(empty_answer);
  CHECK(client.head() == empty_answer);

  client.send(rig.request("GET", "/2"));
  CHECK(has(first.head(), "/2"));
  first.send(empty_answer);
  CHECK(client.head() == empty_answer);

  rig.tell(gate::Raise{rig.session, "read a file"});
  client.send(rig.request("GET", "/3"));
  CHECK(first.until_closed().empty());
  CHECK(has(rig.origin.accept().head(), "/3"));
}

TEST_CASE("An upload that began while clean sends nothing more once the session is tainted") {
  Rig rig{"action = 'allow'\nclean_only = true"};
  const Wire client = rig.client();
  client.send(rig.request("POST", "/", streamed) + "5\r\nclean\r\n");
  const Wire origin = rig.origin.accept();
  CHECK(has(origin.until("clean\r\n"), "POST"));

  rig.tell(gate::Raise{rig.session, "read a file"});
  client.send("7\r\nprivate\r\n");
  CHECK(origin.until_closed().empty());
  CHECK(has(client.head(), "only while clean"));
}

TEST_CASE("A stream stands still until it has been judged again, and then goes on") {
  Rig rig;
  const Wire client = rig.client();
  client.send(rig.request("POST", "/", streamed));
  const Wire origin = rig.origin.accept();
  CHECK(has(origin.head(), "POST"));

  rig.tell(gate::Raise{rig.session, "read a file"});
  client.send("4\r\nmore\r\n0\r\n\r\n");
  CHECK(origin.head() == "4\r\nmore\r\n0\r\n\r\n");
}

TEST_CASE("A download is held back while a person is asked about it again") {
  Rig rig;
  const Wire client = rig.client();
  client.send(rig.request("GET", "/"));
  const Wire origin = rig.origin.accept();
  origin.send("HTTP/1.1 200 OK\r\nContent-Length: 11\r\n\r\nbefore");
  CHECK(has(client.until("before"), "200"));

  rig.apply("action = 'ask'");
  origin.send("after");
  rig.await(opens_a_hold);

  rig.tell(gate::CloseSession{rig.session});
  CHECK(client.until_closed().empty());
}

TEST_CASE("A stream ends when a new policy no longer allows it") {
  Rig rig;
  const Wire client = rig.client();
  client.send(rig.request("GET", "/"));
  const Wire origin = rig.origin.accept();
  CHECK(has(origin.head(), "GET"));

  SECTION("by a rule") {
    rig.apply("action = 'deny'");
  }
  SECTION("by its address") {
    rig.apply("action = 'allow'", false);
  }
  CHECK(origin.until_closed().empty());
  CHECK(client.head().starts_with("HTTP/1.1 403 "));
}

TEST_CASE("Ending the service closes its connections, and records what was cut off") {
  Rig rig;
  const Wire client = rig.client();
  client.send(rig.request("GET", "/"));
  const Wire origin = rig.origin.accept();
  CHECK(has(origin.head(), "GET"));

  rig.on_loop([&] { rig.serving.reset(); });
  CHECK(origin.until_closed().empty());
  CHECK(client.until_closed().empty());
  CHECK(rig.recorded<gate::Finish>().failure == "cut off");
}

TEST_CASE("A connection over the limit is told which limit") {
  Rig rig{"action = 'allow'", {.limits = {.connections = 1}}};
  const Wire first = rig.client();

  const std::string head = rig.client().head();
  CHECK(head.starts_with("HTTP/1.1 503 "));
  CHECK(has(head, "limit of 1 connections"));
}

TEST_CASE("Filters see a request in order and a response in reverse, and may resize both") {
  Rig rig{"action = 'allow'",
          {.filters = {maker_of<Marker>('1', true), maker_of<Marker>('2', true)}}};
  const Wire client = rig.client();
  client.send(rig.request("POST", "/", "Content-Length: 2\r\n") + "up");

  const Wire origin = rig.origin.accept();
  CHECK_FALSE(has(origin.head(), "Content-Length"));
  CHECK(origin.head() == "4\r\nup12\r\n0\r\n\r\n");

  origin.send("HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\ndown");
  CHECK(has(client.head(), streamed));
  CHECK(client.head() == "6\r\ndown21\r\n0\r\n\r\n");
}

TEST_CASE("A filter cannot send more than the head announced") {
  Rig rig{"action = 'allow'", {.filters = {maker_of<Marker>('1', false)}}};
  const Wire client = rig.client();
  client.send(rig.request("POST", "/", "Content-Length: 2\r\n") + "up");

  CHECK(client.head().starts_with("HTTP/1.1 503 "));
  CHECK_FALSE(has(rig.origin.accept().until_closed(), "up"));
}

TEST_CASE("The piece that a filter refuses does not reach the origin") {
  Rig rig{"action = 'allow'", {.filters = {maker_of<Censor>()}}};
  const Wire client = rig.client();
  client.send(rig.request("POST", "/", "Content-Length: 8\r\n") + "fine");
  const Wire origin = rig.origin.accept();
  CHECK(has(origin.until("fine"), "POST"));

  client.send("bad!");
  CHECK(origin.until_closed().empty());
  CHECK(has(client.head(), "of the censor"));
}

TEST_CASE("A body that a filter holds whole keeps a true Content-Length") {
  Rig rig{"action = 'allow'", {.filters = {maker_of<Rewriter>()}}};
  const Wire client = rig.client();
  client.send(rig.request("POST", "/", "Content-Length: 4\r\nExpect: 100-continue\r\n"));
  CHECK(client.head() == "HTTP/1.1 100 Continue\r\n\r\n");
  client.send("this");

  const Wire origin = rig.origin.accept();
  CHECK(has(origin.until("this and more"), "Content-Length: 13\r\n"));
  origin.send("HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nthere");
  CHECK(client.until("back") == "HTTP/1.1 200 OK\r\nContent-Length: 14\r\n\r\nthere and back");
}

}  // namespace tipstaff::test
