#include "adapters/browser/link.hpp"

#include <spdlog/spdlog.h>

#include <limits>

#include <boost/json/serialize.hpp>

#include "kernel/text/printable.hpp"

namespace tipstaff::cdp {
namespace {

constexpr Duration reply_patience = std::chrono::seconds{30};
constexpr std::size_t longest_browser_error = 300;

}  // namespace

tl::unexpected<Refusal> browser_ended() {
  return refused(RefusalCode::unavailable, "the browser has ended");
}

Link::Link(io::Socket pipe)
    : stream_{std::move(pipe)}, outbox_{stream_}, replied_{stream_.socket().loop()} {}

io::Task<> Link::run(std::function<void(CdpMessage&)> heard) {
  io::Task<> receiving = receive(heard);
  io::Task<> sending = outbox_.deliver();
  co_await io::first_of(receiving, sending);

  ended_ = true;
  replied_.ring();
}

io::Task<> Link::receive(const std::function<void(CdpMessage&)>& heard) {
  for (std::string text; text.size() <= largest_backlog;) {
    if (stream_.buffered().empty()) {
      const bool more = co_await stream_.fill();
      if (!more) co_return;
    }
    const std::string_view bytes = stream_.buffered();
    const std::size_t end = bytes.find('\0');
    text += bytes.substr(0, end);
    stream_.consume(end == std::string_view::npos ? bytes.size() : end + 1);
    if (end == std::string_view::npos) continue;

    auto message = browser::parse_message(std::exchange(text, {}));
    if (!message) {
      spdlog::warn("dropped a message from the browser: {}", message.error());
    } else if (message->id().value_or(0) > browser::first_guard_id) {
      heard(*message);
    } else if (const auto reply = replies_.find(*message->id()); reply != replies_.end()) {
      reply->second = std::move(message->body);
      replied_.ring();
    }
  }
  spdlog::warn("the browser sent a message of over {} bytes", largest_backlog);
}

void Link::pass(std::string_view text) {
  if (ended_) return;
  outbox_.add(text);
  outbox_.add({"\0", 1});
}

void Link::tell(std::string_view session, std::string_view method, json::object params) {
  if (--last_id_ == std::numeric_limits<std::int32_t>::min()) last_id_ = browser::first_guard_id;

  json::object command{{"id", last_id_}, {"method", method}, {"params", std::move(params)}};
  if (!session.empty()) command["sessionId"] = session;
  pass(json::serialize(command));
}

io::Task<Answer<json::object>> Link::call(std::string_view session, std::string_view method,
                                          json::object params) {
  tell(session, method, std::move(params));
  replies_[last_id_];
  const auto forget = [this, id = last_id_](void*) { replies_.erase(id); };
  return reply_to(last_id_, {nullptr, forget});
}

io::Task<Answer<json::object>> Link::reply_to(std::int64_t id, std::shared_ptr<void> expectation) {
  const std::shared_ptr<void> expected = std::move(expectation);
  std::optional<json::object>& reply = replies_.at(id);
  const auto is_over = [&] { return reply || ended_; };
  co_await until(stream_.socket().loop(), replied_, reply_patience, is_over);

  if (!reply && ended_) co_return browser_ended();
  if (!reply) co_return refused(RefusalCode::unavailable, "the page did not answer within 30s");
  if (reply->contains("error")) {
    const std::string_view cause = text_at(object_at(*reply, "error"), "message");
    co_return refused(RefusalCode::conflict, text::printable(cause, longest_browser_error));
  }
  co_return object_at(*reply, "result");
}

}  // namespace tipstaff::cdp
