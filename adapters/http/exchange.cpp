#include "adapters/http/exchange.hpp"

#include <utility>

#include <fmt/format.h>

#include "adapters/http/forwarding.hpp"
#include "adapters/http/head_parser.hpp"
#include "adapters/http/relay.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/net/request.hpp"

namespace tipstaff::http {

Exchange::Exchange(Caller& caller, io::Stream& client, std::unique_ptr<Origin>& origin,
                   RequestHead head, Request request)
    : client_{&client},
      origin_{origin},
      head_{std::move(head)},
      attempt_{caller, to_be_judged(std::move(request), head_)},
      body_{client, head_.framing, expects_continue(head_)},
      filters_{caller.services().options.filters,
               {caller.services().runtime, caller.gate().agent, attempt_.plea(), body_, caller}},
      client_version_{head_.version},
      keep_client_{head_.persistent()},
      client_waits_{expects_continue(head_)} {}

io::Task<Afterwards> Exchange::run() {
  Objection objection = co_await admit();
  if (!objection) {
    objection = co_await attempt_.while_allowed(carry());
    if (objection) origin_.reset();
  }
  attempt_.conclude(objection);
  if (objection) co_return co_await reject(std::move(*objection));

  if (keep_origin_ && request_sent_) {
    origin_->stream.socket().watch_input();
  } else {
    origin_.reset();
  }
  co_return keep_client_&& body_.complete() ? Afterwards::next_request : Afterwards::close;
}

io::Task<Objection> Exchange::admit() {
  filters_.before_verdict(head_, attempt_.plea());
  Objection objection = co_await attempt_.judge(client_);
  if (!attempt_.needs_body()) co_return objection;

  objection = co_await show_body();
  if (objection) co_return objection;

  filters_.before_verdict(head_, attempt_.plea());
  co_return co_await attempt_.judge(client_);
}

/// The same bytes are shown however the body was cut up, so that a retry has the same digest.
io::Task<Objection> Exchange::show_body() {
  Caller& caller = attempt_.caller();
  actors::Quota& room = caller.services().held_bodies;
  const std::size_t limit = caller.services().options.limits.held_body;
  const bool measured = head_.framing.kind != Framing::Kind::chunked;
  held_ = room.share_of(caller.gate().agent);
  if (!held_.resize(measured ? std::min<std::uint64_t>(head_.framing.length, limit) : limit)) {
    keep_client_ = false;
    const std::string line = head_.method + " " + net::url_of(request());
    std::string problem = actors::backlog_is_full("bodies held for a person", room.limit());
    Rejection rejection = co_await malformed(caller, line, std::move(problem));
    if (rejection.status == 400) rejection.status = 503;
    co_return rejection;
  }

  const Received<void> held = co_await body_.hold(limit);
  if (!held && held.error().kind == Breakdown::Kind::closed) co_return dropped(held.error().cause);
  if (!held) co_return co_await reject_body(held.error().cause);

  held_.set(body_.held().size());
  const std::string_view seen = std::string_view{body_.held()}.substr(0, limit);
  const bool whole = seen.size() == body_.held().size();
  request().body = Body{whole ? BodySeen::whole : BodySeen::start, seen.size(), sha256(seen)};
  attempt_.keep_if_asked(std::string{seen});
  co_return std::nullopt;
}

io::Task<Objection> Exchange::carry() {
  Objection objection = co_await prepare_request();
  if (!objection) objection = co_await connect();
  if (objection) co_return objection;

  if (origin_->forwarder != nullptr) address_to(*origin_->forwarder, request(), head_);
  write_head(origin_->stream.queued(), head_);
  objection = co_await converse();
  if (objection || !switched_) co_return objection;

  keep_client_ = false;
  keep_origin_ = false;
  if (!request_sent_) co_return dropped("the origin switched protocols before the request ended");
  co_return co_await relay(attempt_, filters_, *client_, *origin_, false);
}

io::Task<Objection> Exchange::prepare_request() {
  const Request& judged = request();
  head_.target = judged.query ? judged.path + "?" + *judged.query : judged.path;
  const std::string upgrades = passable_upgrades(head_);
  head_.remove_hop_by_hop();
  if (head_.fields.find("Host") == nullptr) head_.fields.set("Host", host_header_for(judged));

  if (!filters_.empty()) {
    Objection objection = co_await filters_.pass(head_);
    if (objection) co_return objection;

    follow_held_body(head_, body_);
    if (head_.framing.kind == Framing::Kind::chunked) head_.version = 11;
  }

  keep_origin_ = !body_may_go_unread(head_);
  state_persistence(head_, keep_client_ && keep_origin_, head_.version == 10);
  may_switch_ = !upgrades.empty();
  if (may_switch_) offer_upgrade(head_, upgrades);
  co_return std::nullopt;
}

io::Task<Objection> Exchange::connect() {
  origin_was_idle_ = origin_ && origin_->serves(request(), attempt_.caller());
  if (origin_was_idle_) {
    attempt_.rely_on(origin_->addresses, request().port);
    co_return std::nullopt;
  }

  origin_.reset();
  Reached reached = co_await reach(attempt_);
  if (!reached) co_return std::move(reached.error());

  origin_ = std::move(*reached);
  co_return std::nullopt;
}

/// Both directions run at once, because an origin may answer before it has read the request.
io::Task<Objection> Exchange::converse() {
  Transfer outward{attempt_, filters_, Direction::outward, body_, origin_->stream, head_.framing};
  io::Task<std::optional<Mishap>> upload = outward.run();
  std::optional<Mishap> mishap;
  {
    io::Task<Objection> download = receive_response();
    co_await io::first_of(upload, download);

    if (!upload.done()) {
      Objection objection = download.result();
      if (objection || !keep_client_ || switched_) co_return objection;

      io::Task<> closed = origin_->stream.departure();
      co_await io::first_of(upload, closed);
      if (!upload.done()) co_return std::nullopt;
    }

    mishap = upload.result();
    request_sent_ = !mishap;

    // An origin that has stopped reading may still have said why.
    if (!mishap || mishap->culprit == Mishap::Culprit::receiver) {
      if (download.done()) co_return std::nullopt;

      io::Task<> gone = follow_client();
      co_await io::first_of(download, gone);
      co_return download.done() ? download.result() : dropped("the client left");
    }
  }

  if (mishap->culprit != Mishap::Culprit::framing) co_return std::move(mishap->rejection);
  co_return co_await reject_body(mishap->rejection.essence());
}

/// A client that has closed may have gone, or may only have said all it has to. The origin is told,
/// and takes it as it would without the proxy.
io::Task<> Exchange::follow_client() {
  co_await client_->departure();
  if (client_->input() == io::Stream::Input::broken) co_return;

  if (client_->buffered().empty()) {
    keep_origin_ = false;
    co_await origin_->stream.end_output(client_->input());
  }
  co_await client_->socket().broken();
}

io::Task<Objection> Exchange::receive_response() {
  io::Stream& origin = origin_->stream;
  const std::size_t limit = attempt_.caller().services().options.limits.http_head;
  const auto unusable = [this](std::string_view cause) {
    return origin_failed(
        fmt::format("no valid response from {}: {}", net::to_string(origin_->endpoint), cause));
  };

  for (;;) {
    const Received<std::string_view> text = co_await receive_head(origin, limit);
    if (!text) {
      // The origin may have closed an idle connection just as the request left. The proxy repeats
      // nothing, so it does the same, and the client retries if it would have done so anyway.
      Rejection rejection = unusable(text.error().cause);
      if (origin_was_idle_ && origin.buffered().empty()) rejection.status = 0;
      co_return rejection;
    }

    Result<ResponseHead> response = parse_response_head(*text, head_.method);
    if (!response) co_return unusable(response.error());
    if (response->status == 407 && origin_->forwarder != nullptr) {
      co_return origin_failed(parent_refusal(response->status));
    }

    switched_ = response->status == 101;
    if (switched_ && !may_switch_) co_return unusable("it switched protocols unasked");

    Objection objection = co_await deliver_response(*response);
    if (objection || switched_ || response->status >= 200) co_return objection;
  }
}

io::Task<Objection> Exchange::deliver_response(ResponseHead& response) {
  using enum Framing::Kind;

  const bool interim = response.status < 200;
  if (response.status == 100) client_waits_ = false;
  if (interim && client_version_ == 10) co_return std::nullopt;
  if (response.status == 100 && body_.invited()) co_return std::nullopt;

  if (!interim || switched_) {
    attempt_.outcome().status = static_cast<std::uint16_t>(response.status);
    keep_origin_ = keep_origin_ && response.persistent() && response.framing.kind != until_close;
  }

  Inflow body{origin_->stream, response.framing};
  if (origin_->forwarder != nullptr) {
    const bool unsafe = co_await betrays(*origin_->forwarder, response, body);
    if (unsafe) co_return origin_failed(parent_refusal(response.status));
  }

  const std::string upgrades =
      fmt::format("{}", fmt::join(response.fields.members("Upgrade"), ", "));
  response.remove_hop_by_hop();
  if (switched_) offer_upgrade(response, upgrades);
  if (!filters_.empty()) {
    Objection objection = co_await filters_.pass(response, body);
    if (objection) co_return objection;
    follow_held_body(response, body);
  }

  if (response.framing.kind == chunked) response.version = 11;
  if (response.framing.kind == chunked && client_version_ == 10) response.framing = {until_close};

  // Once an origin has turned a body down, it might read the rest as a request of its own.
  const bool body_unwanted =
      !request_sent_ && ((client_waits_ && !body_.invited()) || response.status >= 300);
  if (!interim) {
    keep_client_ = keep_client_ && response.framing.kind != until_close && !body_unwanted;
    state_persistence(response, keep_client_, client_version_ == 10 || response.version == 10);
  }

  answering_ = response.framing;
  write_head(client_->queued(), response);
  if (interim) {
    co_await attempt_.standing();
    const bool sent = co_await client_->send();
    if (!sent) co_return dropped("the client left");
    if (!switched_) answering_.reset();
    co_return std::nullopt;
  }

  Transfer inward{attempt_, filters_, Direction::inward, body, *client_, response.framing};
  std::optional<Mishap> mishap = co_await inward.run();
  if (mishap) co_return std::move(mishap->rejection);

  // Only TLS's goodbye shows that a body without a length is whole, so none is made up.
  if (response.framing.kind == until_close) {
    const bool cut = origin_->stream.input() == io::Stream::Input::cut;
    co_await client_->end_output(cut ? io::Stream::Input::cut : io::Stream::Input::ended);
  }
  co_return std::nullopt;
}

io::Task<Rejection> Exchange::reject_body(std::string problem) {
  keep_client_ = false;
  const std::string line = head_.method + " " + net::url_of(request());
  co_return co_await malformed(attempt_.caller(), line, "the body is not valid: " + problem);
}

io::Task<Afterwards> Exchange::reject(Rejection rejection) {
  if (answering_ && answering_->kind == Framing::Kind::until_close) client_->abort();
  if (answering_ || rejection.status == 0) co_return Afterwards::drop;

  const bool keep_open = keep_client_ && body_.complete();
  write_rejection(client_->queued(), rejection, &head_, keep_open);
  const bool sent = co_await client_->send();
  if (!sent) co_return Afterwards::drop;
  co_return keep_open ? Afterwards::next_request : Afterwards::close;
}

}  // namespace tipstaff::http
