#include "adapters/http/canary_filter.hpp"

#include "adapters/http/coding.hpp"
#include "adapters/http/filter.hpp"
#include "adapters/net/wait.hpp"
#include "kernel/content/outflow.hpp"

namespace tipstaff::http {
namespace {

/// How much of a held body is unpacked before a person is asked. All of it is, before it is sent.
constexpr std::uint64_t preview_effort = 16 * mebibyte;

/// No honest body takes this long to finish spelling one word.
constexpr std::size_t most_doubtful = mebibyte;

std::optional<Digest> canary_in(const Fields& fields) {
  for (const auto& [name, value] : fields.all) {
    if (const auto canary = content::find_canary(name)) return canary;
    if (const auto canary = content::find_canary(value)) return canary;
  }
  return std::nullopt;
}

content::Wrapping outgoing_wrapping(const RequestHead& head) {
  return wrapping_of(head).value_or(content::Wrapping::plain);
}

std::optional<Digest> canary_in_held(const RequestHead& head, std::string_view held) {
  content::Outflow preview{outgoing_wrapping(head)};
  for (std::size_t at = 0; at < held.size() && preview.effort() < preview_effort;
       at += packed_slice) {
    if (const auto canary = preview.inspect(held.substr(at, packed_slice))) return canary;
  }
  return std::nullopt;
}

class CanaryFilter final : public Filter {
 public:
  explicit CanaryFilter(const Passage& passage) : passage_{&passage} {}

  [[nodiscard]] bool needs(Hook hook) const override {
    if (hook == Hook::request_body) return outflow_ != nullptr;

    const auto& request = std::get<Request>(passage_->plea.action);
    return hook != Hook::response_body && (request.body || request.upgrade);
  }

  // The URL is part of the action, which every attempt screens.
  void before_verdict(const RequestHead& head, gate::Judge& plea) override {
    if (plea.finding) return;

    if (const auto canary = canary_in(head.fields)) {
      plea.finding = {"a header", *canary};
    } else if (!passage_->body.held().empty()) {
      if (const auto held = canary_in_held(head, passage_->body.held())) {
        plea.finding = {"the body", *held};
      }
    }
  }

  io::Task<Objection> request_head(RequestHead& head) override {
    if (head.framing.has_body()) begin(outgoing_wrapping(head));

    // Compressed frames could be searched neither here nor for secrets.
    if (std::get<Request>(passage_->plea.action).upgrade) {
      head.fields.erase("Sec-WebSocket-Extensions");
    }
    co_return std::nullopt;
  }

  io::Task<Objection> response_head(ResponseHead& head, Inflow& /*body*/) override {
    if (head.status == 101) {
      const bool framed = head.fields.lists("Upgrade", "websocket");
      begin(framed ? content::Wrapping::websocket : content::Wrapping::plain);
      interactive_ = !framed;
    }
    co_return std::nullopt;
  }

  io::Task<Objection> request_body(Piece& piece) override {
    std::optional<Digest> canary;
    for (std::string_view rest = piece.bytes; !rest.empty() && !canary;) {
      const std::string_view slice = compressed_ ? rest.substr(0, packed_slice) : rest;
      rest.remove_prefix(slice.size());
      canary = outflow_->inspect(slice);

      if (compressed_ && outflow_->effort() - rested_at_ > unpacking_stint) {
        rested_at_ = outflow_->effort();
        co_await io::yield(passage_->runtime.loop());
      }
    }
    if (!canary && piece.trailers != nullptr) canary = canary_in(*piece.trailers);
    if (canary) co_return co_await deny_leak(*canary);

    piece.bytes = outflow_->release(piece.bytes, piece.last || interactive_);
    if (outflow_->held() > most_doubtful) {
      co_return unavailable("the body cannot be searched for canaries");
    }
    co_return std::nullopt;
  }

 private:
  void begin(content::Wrapping wrapping) {
    outflow_ = std::make_unique<content::Outflow>(wrapping);
    compressed_ = is_compressed(wrapping);
  }

  io::Task<Rejection> deny_leak(Digest canary) {
    const gate::Judge& plea = passage_->plea;
    io::Pending<Reply> pending;
    passage_->runtime.submit(
        gate_stream(passage_->agent),
        gate::Input{gate::Leak{plea.attempt, plea.session, "the body", canary}}, pending.setter());

    const Reply reply = co_await pending.get();
    const auto* verdict = std::get_if<Verdict>(&reply);
    co_return verdict != nullptr ? denied(plea.action, *verdict)
                                 : unavailable("a canary was found in the body");
  }

  const Passage* passage_;
  /// Null while there is no body.
  std::unique_ptr<content::Outflow> outflow_;
  bool compressed_ = false;
  std::uint64_t rested_at_ = 0;
  /// An unknown protocol does not say where a message ends, so nothing can be kept waiting.
  bool interactive_ = false;
};

}  // namespace

FilterMaker canary_filter() {
  return [](const Passage& passage) -> std::unique_ptr<Filter> {
    if (!std::holds_alternative<Request>(passage.plea.action)) return nullptr;
    return std::make_unique<CanaryFilter>(passage);
  };
}

}  // namespace tipstaff::http
