#include "adapters/browser/referee.hpp"

#include <boost/json/serialize.hpp>

#include "adapters/net/calls.hpp"
#include "kernel/text/explain.hpp"
#include "kernel/text/printable.hpp"
#include "kernel/tool/unapproved.hpp"

namespace tipstaff::cdp {
namespace {

using capabilities::Session;

/// How soon a wait for an answer notices that it is no longer wanted.
constexpr Duration answer_heartbeat = std::chrono::seconds{1};
constexpr std::size_t longest_attempt = 200;

/// Null once it has closed.
const gate::Session* standing_of(const Session& session) {
  const gate::Gate* gate = find_gate(session.bearer().world(), session.agent());
  return gate == nullptr ? nullptr : gate::find_session(*gate, session.id());
}

io::Task<Answer<Reply>> put_to_gate(const Session& session, gate::Input input) {
  std::vector<Message> inputs{{gate_stream(session.agent()), std::move(input)}};
  return io::call<Reply>(session.bearer(), &capabilities::Bearer::submit, std::move(inputs));
}

io::Task<Answer<void>> raise_leg(const Session& session, std::string cause, bool untrusted) {
  const gate::Session* standing = standing_of(session);
  if (standing != nullptr && (untrusted ? standing->untrusted : standing->taint)) {
    co_return Answer<void>{};
  }
  const gate::Input raise{gate::Raise{session.id(), std::move(cause), untrusted}};
  const Answer<Reply> reply = co_await put_to_gate(session, raise);
  co_return reply.map([](const Reply&) {});
}

}  // namespace

io::Task<Answer<api::Ruling>> Referee::authorize(Caller caller, browser::Intent intent) {
  bool may_act = co_await turn_.is_agents();
  if (!may_act) co_return paused();

  const api::Call call{.tool = std::string{intent.tool},
                       .arguments = boost::json::serialize(intent.arguments),
                       .traits = browser::traits_of(intent, logins_)};
  Answer<void> shared = co_await share_taint(caller);
  if (shared && caller.session != own_ && call.traits.reads_untrusted) {
    shared = co_await raise_untrusted("was driven by another session");
  }
  if (!shared) co_return refused(shared.error());

  auto ruling = co_await io::call<api::Ruling>(*caller.session, &Session::ask, call);
  if (ruling && ruling->verdict.outcome == Outcome::ask) {
    ruling = co_await await_answer(caller, call, ruling->verdict);
  }
  if (!allows(ruling)) co_return ruling;

  // The verdict may have raised a leg, and the agent may have read something while it waited.
  shared = co_await share_taint(caller);
  may_act = co_await turn_.is_agents();
  if (shared && !may_act) shared = paused();
  if (shared) co_return ruling;

  finish(caller, ruling->verdict, shared.error().message);
  co_return refused(shared.error());
}

/// A question that is left stays open, and its approval serves the agent's next try.
io::Task<Answer<api::Ruling>> Referee::await_answer(const Caller& caller, const api::Call& call,
                                                    Verdict asking) {
  const ApprovalId approval = asking.approval.value_or(ApprovalId{});
  ApprovalStatus status = ApprovalStatus::pending;
  while (status == ApprovalStatus::pending) {
    const auto progress = co_await io::call<api::Progress>(*caller.session, &Session::wait,
                                                           approval, answer_heartbeat);
    if (!progress) co_return refused(progress.error());
    status = progress->status;

    const bool may_act = co_await turn_.is_agents();
    if (!may_act) co_return paused();
    if (caller.wanted.expired()) co_return refused(RefusalCode::conflict, "the caller has left");
  }

  if (status != ApprovalStatus::approved && status != ApprovalStatus::granted) {
    co_return tool::unapproved(call, std::move(asking), status);
  }
  co_return co_await io::call<api::Ruling>(*caller.session, &Session::spend, approval, call);
}

void Referee::finish(const Caller& caller, const Verdict& verdict, const std::string& failure) {
  if (verdict.approval)
    caller.session->finish(verdict.attempt, failure, [](const Answer<void>&) {});
}

io::Task<Answer<api::Ruling>> Referee::deny(Caller caller, std::string attempt,
                                            std::string problem) {
  const Action action = Malformed{text::printable(attempt, longest_attempt), std::move(problem)};
  const gate::Input judge{gate::Judge{
      .attempt = {actors::fresh_id()}, .session = caller.session->id(), .action = action}};

  const Answer<Reply> reply = co_await put_to_gate(*caller.session, judge);
  if (!reply) co_return refused(reply.error());
  const auto& verdict = std::get<Verdict>(*reply);
  co_return api::Ruling{verdict, text::report(action, verdict)};
}

io::Task<Answer<void>> Referee::raise_private(std::string cause) {
  return raise_leg(*own_, std::move(cause), false);
}

io::Task<Answer<void>> Referee::raise_untrusted(std::string cause) {
  return raise_leg(*own_, std::move(cause), true);
}

io::Task<Answer<void>> Referee::record(gate::Handover handover) {
  while (recording_) {
    co_await turn_.changed.wait();
  }
  if (handover == recorded_) co_return Answer<void>{};

  // A login includes taking the browser, and a person may have given it back during the wait.
  if (handover == gate::Handover::taken &&
      (recorded_ == gate::Handover::login || !turn_.control.paused(turn_.loop.now()))) {
    co_return Answer<void>{};
  }

  recording_ = true;
  const gate::Input pass{gate::PassBrowser{own_->id(), handover}};
  const Answer<Reply> reply = co_await put_to_gate(*own_, pass);
  if (reply) recorded_ = handover;
  recording_ = false;
  turn_.changed.ring();
  co_return reply.map([](const Reply&) {});
}

io::Task<Answer<void>> Referee::note_login(std::string url) {
  const Result<Host> host = browser::host_of(url);
  if (host) logins_.insert(*host);
  return raise_private(host ? "logged in at " + host->text : "logged in");
}

io::Task<Answer<void>> Referee::share_taint(Caller caller) {
  const gate::Gate* gate = find_gate(own_->bearer().world(), own_->agent());
  const std::optional<Taint> taint = gate == nullptr ? std::nullopt : gate::agent_taint(*gate);
  if (taint) {
    const Answer<void> raised = co_await raise_private(taint->cause);
    if (!raised) co_return raised;
  }

  const gate::Session* standing = standing_of(*own_);
  if (standing == nullptr)
    co_return refused(RefusalCode::unknown, "the browser's session has closed");
  if (!standing->taint) co_return Answer<void>{};
  co_return co_await raise_leg(*caller.session, standing->taint->cause, false);
}

bool Referee::is_tainted() const {
  const gate::Session* standing = standing_of(*own_);
  return standing != nullptr && standing->taint;
}

}  // namespace tipstaff::cdp
