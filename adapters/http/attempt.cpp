#include "adapters/http/attempt.hpp"

#include <chrono>
#include <optional>
#include <utility>

#include "kernel/content/canary.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::http {
namespace {

constexpr std::size_t longest_quotation = 200;

bool has_outcome(const std::optional<Reply>& reply, Outcome outcome) {
  const Verdict* verdict = reply ? std::get_if<Verdict>(&*reply) : nullptr;
  return verdict != nullptr && verdict->outcome == outcome;
}

}  // namespace

/// What the gate has said. The runtime's handlers share it, so that it outlives an attempt that is
/// destroyed before its verdict, and can still wind that up.
struct Attempt::Docket : std::enable_shared_from_this<Docket> {
  void hear(const Reply& reply) {
    if (ruling) return;

    const auto* verdict = std::get_if<Verdict>(&reply);
    if (evidence && verdict != nullptr && verdict->approval) {
      const Result<Digest> kept = runtime->log().keep(*evidence);
      if (!kept) unkept = kept.error();
    }
    evidence.reset();

    ruling = reply;
    if (has_outcome(ruling, Outcome::ask)) {
      question = std::get<Verdict>(*std::exchange(ruling, {}));
      await_notice();
    }
    began = std::chrono::steady_clock::now();
    if (wanted) {
      heard.raise();
    } else {
      wind_up();
    }
  }

  /// A record's reply is released before its notices, so none is missed.
  void await_notice() {
    if (notices) return;
    notices = runtime->watch(outcome.attempt.text, [weak = weak_from_this()](const Reply& reply) {
      if (const auto alive = weak.lock()) alive->hear(reply);
    });
  }

  void wind_up() {
    if (has_outcome(ruling, Outcome::allow)) {
      outcome.duration = std::chrono::ceil<Duration>(std::chrono::steady_clock::now() - began);
      runtime->submit(gate, gate::Input{std::move(outcome)});
    } else if (!ruling && question) {
      // The handler keeps the watch alive, in case a release is already on its way.
      runtime->submit(hold_stream(gate.agent, outcome.attempt), hold::Input{hold::Abandon{}},
                      [self = shared_from_this()](const Reply&) {});
    }
  }

  actors::Runtime* runtime = nullptr;
  Stream gate;
  actors::Subscription notices;
  std::optional<std::string> evidence;
  std::optional<std::string> unkept;
  std::optional<Verdict> question;
  std::optional<Reply> ruling;
  io::Signal heard;
  bool wanted = true;
  std::chrono::steady_clock::time_point began;
  gate::Finish outcome{.failure = "cut off"};
};

Attempt::Attempt(Caller& caller, Action action)
    : caller_{&caller},
      plea_{.attempt = {actors::fresh_id()},
            .session = caller.session(),
            .action = std::move(action),
            .question_limit = caller.services().options.limits.pending_questions},
      docket_{std::make_shared<Docket>()} {
  plea_.finding = content::screen(plea_.action);
  docket_->runtime = &caller.services().runtime;
  docket_->gate = caller.gate();
  docket_->outcome.attempt = plea_.attempt;
}

// NOLINTNEXTLINE(bugprone-exception-escape): only a want of memory throws here.
Attempt::~Attempt() {
  if (std::exchange(docket_->wanted, false)) docket_->wind_up();
}

io::Task<> Attempt::await_answer() {
  while (!docket_->ruling) {
    co_await docket_->heard.wait();
  }
}

io::Task<Objection> Attempt::judge(io::Stream* client) {
  Docket& docket = *docket_;
  docket.ruling.reset();
  if (caller_->revoked()) co_return unauthenticated("the token was revoked");

  epoch_ = caller_->epoch();
  docket.runtime->submit(docket.gate, gate::Input{plea_},
                         [kept = docket_](const Reply& reply) { kept->hear(reply); });
  co_await docket.heard.wait();
  if (docket.unkept) co_return unavailable(*docket.unkept);

  if (docket.question) {
    io::Task<> answer = await_answer();
    if (client != nullptr) {
      io::Task<> departure = client->departure();
      co_await io::first_of(answer, departure);
    } else {
      co_await answer;
    }

    if (client != nullptr && (!docket.ruling || client->hung_up())) {
      Verdict abandoned = *docket.question;
      abandoned.outcome = Outcome::deny;
      abandoned.reason = Reason::abandoned;
      co_return denied(plea_.action, abandoned);
    }
  }

  docket.notices.reset();
  if (caller_->revoked()) co_return unauthenticated("the token was revoked");
  if (has_outcome(docket.ruling, Outcome::allow)) co_return std::nullopt;
  co_return rejection_in(docket.ruling.value());
}

bool Attempt::needs_body() const {
  return has_outcome(docket_->ruling, Outcome::needs_body);
}

void Attempt::keep_if_asked(std::string content) {
  docket_->evidence = std::move(content);
}

Rejection Attempt::rejection_in(const Reply& reply) const {
  if (const auto* refusal = std::get_if<Refusal>(&reply)) return unavailable(refusal->message);

  const auto* given = std::get_if<Verdict>(&reply);
  if (given == nullptr) return unavailable("the gate gave no verdict");

  Verdict verdict = *given;
  verdict.outcome = Outcome::deny;
  return denied(plea_.action, verdict);
}

io::Task<tl::expected<std::vector<std::string>, Rejection>> Attempt::vet(
    std::vector<std::string> addresses, std::uint16_t port) {
  io::Pending<Reply> pending;
  docket_->runtime->submit(docket_->gate,
                           gate::Input{gate::Vet{.attempt = plea_.attempt,
                                                 .session = plea_.session,
                                                 .port = port,
                                                 .addresses = std::move(addresses),
                                                 .own_ports = caller_->services().own_ports}},
                           pending.setter());

  Reply reply = co_await pending.get();
  if (auto* vetted = std::get_if<Vetted>(&reply)) co_return std::move(vetted->addresses);
  co_return tl::unexpected{rejection_in(reply)};
}

void Attempt::rely_on(std::vector<std::string> addresses, std::uint16_t port) {
  addresses_ = std::move(addresses);
  port_ = port;
}

io::Task<> Attempt::standing() {
  while (stale()) {
    co_await caller_->change();
  }
}

io::Task<Objection> Attempt::judge_again() {
  auto renewal = std::make_unique<Attempt>(*caller_, Action{});
  Attempt& again = *renewal;
  const AttemptId id = again.plea_.attempt;
  again.plea_ = plea_;
  again.plea_.attempt = id;
  again.plea_.continues = (renewal_ ? renewal_->plea_ : plea_).attempt;

  Objection objection = co_await again.judge(nullptr);
  if (!objection && !addresses_.empty()) {
    const std::vector<std::string> used = addresses_;
    const auto vetted = co_await again.vet(used, port_);
    if (!vetted) {
      objection = vetted.error();
    } else if (*vetted != used) {
      objection = origin_failed("the policy no longer allows an address of the origin");
    }
  }

  if (!objection) epoch_ = again.epoch_;
  if (objection || !again.docket_->question) {
    again.conclude(objection);
  } else {
    again.outcome().failure.clear();
    renewal_ = std::move(renewal);
  }
  co_return objection;
}

io::Task<Rejection> Attempt::revocation() {
  for (;;) {
    while (!stale()) {
      co_await caller_->change();
    }

    Objection objection = co_await judge_again();
    if (objection) co_return std::move(*objection);
    caller_->announce();
  }
}

gate::Finish& Attempt::outcome() {
  return docket_->outcome;
}

void Attempt::conclude(const Objection& objection) {
  docket_->outcome.failure = objection ? objection->essence() : "";
  if (std::exchange(docket_->wanted, false)) docket_->wind_up();
}

io::Task<Rejection> malformed(Caller& caller, std::string_view sent, std::string problem) {
  const std::string_view first_line = sent.substr(0, sent.find_first_of("\r\n"));
  Attempt attempt{caller, Malformed{text::printable(first_line, longest_quotation), problem}};

  Objection objection = co_await attempt.judge(nullptr);
  co_return objection.value_or(unavailable(problem));
}

}  // namespace tipstaff::http
