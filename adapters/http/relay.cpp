#include "adapters/http/relay.hpp"

#include <utility>

#include <fmt/format.h>

#include "adapters/http/opening.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::http {
namespace {

constexpr Framing raw_bytes{Framing::Kind::until_close};

/// Waits for as much of the client's opening as it takes to know which server it asks for.
io::Task<Result<void>> check_hello(io::Stream& client, const Host& allowed) {
  for (;;) {
    const std::string_view bytes = client.buffered();
    if (!may_become_tls(bytes)) co_return Result<void>{};

    const auto hello = parse_client_hello(bytes);
    if (!hello) co_return failure("the TLS hello is not valid: " + hello.error());
    if (hello->has_value()) {
      const std::string name = (*hello)->server_name.value_or(allowed.text);
      if (net::parse_host(name) == allowed) co_return Result<void>{};
      co_return failure(fmt::format("the TLS server name (SNI) names {}, but the tunnel goes to {}",
                                    text::printable(name, 300), allowed.text));
    }

    const bool more = co_await client.fill();
    if (!more && client.buffered().size() <= 1) co_return Result<void>{};
    if (!more) co_return failure("the TLS hello is not whole");
  }
}

/// Watches an opening that had to be passed on before it could be told what it was. Otherwise a
/// pause after the first byte would take a request past inspection.
class OpeningWatch final : public Filter {
 public:
  OpeningWatch(Caller& caller, std::string line) : caller_{&caller}, line_{std::move(line)} {}

  io::Task<Objection> request_body(Piece& piece) override {
    if (opening_ == Opening::other) co_return std::nullopt;

    seen_ += piece.bytes;
    opening_ = classify_opening(seen_);
    if (opening_ == Opening::other) co_return std::nullopt;
    if (opening_ == Opening::undecided && seen_.size() <= io::Stream::default_capacity) {
      co_return std::nullopt;
    }
    co_return co_await malformed(*caller_, line_, "HTTP or TLS began too slowly to be inspected");
  }

 private:
  Caller* caller_;
  std::string line_;
  std::string seen_;
  Opening opening_ = Opening::undecided;
};

/// Empty also when the receiver has gone: what that side sent before it went is still delivered.
io::Task<Objection> pump(Attempt& attempt, Pipeline& filters, Direction direction, io::Stream& from,
                         io::Stream& to) {
  Inflow bytes{from, raw_bytes};
  Transfer transfer{attempt, filters, direction, bytes, to, raw_bytes};
  std::optional<Mishap> mishap = co_await transfer.run();

  if (!mishap) co_await to.end_output(from.input());
  if (!mishap || mishap->culprit == Mishap::Culprit::receiver) co_return std::nullopt;
  co_return std::move(mishap->rejection);
}

io::Task<Objection> pump_outward(Attempt& attempt, Pipeline& filters, io::Stream& client,
                                 Origin& origin, bool checks_hello) {
  if (checks_hello) {
    const Result<void> agreed = co_await check_hello(client, origin.endpoint.host);
    const std::string line = "CONNECT " + net::to_string(origin.endpoint);
    if (!agreed) co_return co_await malformed(attempt.caller(), line, agreed.error());
  }
  co_return co_await pump(attempt, filters, Direction::outward, client, origin.stream);
}

/// A side that has said all it has to may later turn out to have gone altogether.
io::Task<> await_breakage(io::Stream& stream) {
  co_await stream.socket().broken();
}

}  // namespace

io::Task<Objection> relay(Attempt& attempt, Pipeline& filters, io::Stream& client, Origin& origin,
                          bool checks_hello) {
  io::Task<Objection> inward = pump(attempt, filters, Direction::inward, origin.stream, client);
  io::Task<Objection> outward = pump_outward(attempt, filters, client, origin, checks_hello);
  co_await io::first_of(inward, outward);

  const bool client_first = outward.done();
  Objection objection = client_first ? outward.result() : inward.result();
  if (!objection) {
    io::Task<Objection>& other = client_first ? inward : outward;
    io::Task<> gone = await_breakage(client_first ? client : origin.stream);
    co_await io::first_of(other, gone);
    if (other.done()) objection = other.result();
  }

  if (objection) {
    client.abort();
    origin.stream.abort();
  }
  co_return objection;
}

OpaqueTunnel::OpaqueTunnel(Caller& caller, io::Stream& client, const net::Endpoint& target)
    : client_{&client},
      attempt_{caller, Connection{target.host, target.port}},
      sent_{client, raw_bytes},
      filters_{caller.services().options.filters,
               {caller.services().runtime, caller.gate().agent, attempt_.plea(), sent_, caller}} {}

void OpaqueTunnel::refuse_inspectable() {
  const auto& [host, port] = std::get<Connection>(attempt_.plea().action);
  const std::string line = "CONNECT " + net::to_string({host, port});
  filters_.prepend(std::make_unique<OpeningWatch>(attempt_.caller(), line));
}

io::Task<Objection> OpaqueTunnel::open() {
  Objection objection = co_await attempt_.judge(client_);
  if (objection) co_return objection;

  io::Task<Reached> reaching = reach(attempt_);
  Reached reached = co_await attempt_.while_allowed(std::move(reaching));
  if (!reached) {
    attempt_.conclude(reached.error());
    co_return std::move(reached.error());
  }

  origin_ = std::move(*reached);
  co_return std::nullopt;
}

io::Task<> OpaqueTunnel::await_origin() {
  if (origin_ && origin_->stream.buffered().empty()) co_await origin_->stream.fill();
}

io::Task<Objection> OpaqueTunnel::carry() {
  io::Task<Objection> work = relay(attempt_, filters_, *client_, *origin_, true);
  Objection objection = co_await attempt_.while_allowed(std::move(work));
  if (objection) client_->abort();
  attempt_.conclude(objection);
  co_return objection;
}

void OpaqueTunnel::give_way() {
  attempt_.conclude(dropped("not used: the client spoke late, and is inspected instead"));
}

}  // namespace tipstaff::http
