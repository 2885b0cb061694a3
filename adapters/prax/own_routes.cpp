// Tipstaff's own routes: the Agent, Session and Channel capabilities of schemas/api.capnp, a route
// to a method. Each refuses a field that it does not know.
#include <algorithm>

#include "adapters/prax/own_views.hpp"
#include "adapters/prax/route.hpp"
#include "kernel/text/toml.hpp"

namespace tipstaff::prax {
namespace {

using capabilities::Agent;
using capabilities::OpenedSession;
using capabilities::Session;

template <class Value>
Response respond(Visit& visit, const Answer<Value>& answer) {
  if (!answer) return problem_of(answer.error());
  if constexpr (std::is_same_v<Value, OpenedSession>) {
    visit.site.sessions.hold(answer->facts.token, answer->session);
    return json_response(view_of(answer->facts));
  } else if constexpr (std::is_void_v<Value>) {
    return io::WebResponse{};
  } else {
    return json_response(view_of(*answer));
  }
}

/// The arguments have been read from the body by now. Nothing is called if it had a mistake.
template <class Value, class Capability, class... Parameters, class... Arguments>
io::Task<Response> call_on(Visit& visit, void (Capability::*method)(Parameters...),
                           Arguments... arguments) {
  if (const auto mistake = visit.body.strict_mistake()) {
    co_return problem_of(HttpStatus::bad_request, *mistake);
  }

  std::shared_ptr<Capability> capability;
  if constexpr (std::is_same_v<Capability, Session>) {
    const auto session = co_await visit.site.sessions.use(visit.token);
    if (!session) co_return problem_of(session.error());
    capability = *session;
  } else {
    capability = capabilities::share<Capability>(visit.site.services, visit.bearer(),
                                                 visit.holder.identity.agent);
  }

  const Answer<Value> answer = co_await io::call<Value>(*capability, method, arguments...);
  co_return respond(visit, answer);
}

ApprovalId approval_in(Body& body) {
  return {body.required_text("approval")};
}

Duration heartbeat_in(Body& body) {
  return body.seconds("seconds").value_or(Duration{});
}

Traits traits_in(Body& body) {
  Traits traits;
  const std::vector<std::string_view> words{"highRisk", "readsPrivate", "readsUntrusted", "sink",
                                            "floor"};
  const std::array flags{&traits.high_risk, &traits.reads_private, &traits.reads_untrusted,
                         &traits.sink, &traits.floor};
  for (const std::string& word : body.texts("traits")) {
    const auto position = text::parse_word(word, words);
    if (position) {
      *flags.at(*position) = true;
    } else {
      body.refuse("traits", "has a mistake: " + position.error());
    }
  }
  return traits;
}

api::Call tool_call_in(Body& body) {
  return {.tool = body.required_text("tool"),
          .arguments = body.object("arguments").value_or("{}"),
          .traits = traits_in(body),
          .note = body.text("note").value_or("")};
}

io::Task<Response> open_session(Visit& visit) {
  api::Opening opening{.unattended = visit.body.flag("unattended").value_or(false)};
  if (auto resumes = visit.body.text("resumes")) opening.resumes = {std::move(*resumes)};
  return call_on<OpenedSession>(visit, &Agent::open_session, opening);
}

io::Task<Response> resumes(Visit& visit) {
  return call_on<std::vector<api::Resume>>(visit, &Agent::resumes, heartbeat_in(visit.body));
}

io::Task<Response> acknowledge(Visit& visit) {
  return call_on<void>(visit, &Agent::acknowledge, approval_in(visit.body));
}

io::Task<Response> placeholders(Visit& visit) {
  return call_on<std::vector<api::Variable>>(visit, &Agent::placeholders);
}

io::Task<Response> describe(Visit& visit) {
  return call_on<api::SessionState>(visit, &Session::describe);
}

io::Task<Response> ask(Visit& visit) {
  return call_on<api::Ruling>(visit, &Session::ask, tool_call_in(visit.body));
}

io::Task<Response> check(Visit& visit) {
  return call_on<api::Progress>(visit, &Session::check, approval_in(visit.body));
}

io::Task<Response> await_answer(Visit& visit) {
  return call_on<api::Progress>(visit, &Session::wait, approval_in(visit.body),
                                heartbeat_in(visit.body));
}

io::Task<Response> spend(Visit& visit) {
  return call_on<api::Ruling>(visit, &Session::spend, approval_in(visit.body),
                              tool_call_in(visit.body));
}

io::Task<Response> finish(Visit& visit) {
  return call_on<void>(visit, &Session::finish, AttemptId{visit.body.required_text("attempt")},
                       visit.body.text("failure").value_or(""));
}

io::Task<Response> withdraw(Visit& visit) {
  return call_on<void>(visit, &Session::withdraw, approval_in(visit.body));
}

io::Task<Response> raise_taint(Visit& visit) {
  return call_on<void>(visit, &Session::raise_taint, visit.body.required_text("cause"));
}

io::Task<Response> report(Visit& visit) {
  return call_on<api::Content>(visit, &Session::report, visit.body.required_text("source"),
                               visit.body.required_text("text"));
}

io::Task<Response> screen(Visit& visit) {
  return call_on<api::Screened>(visit, &Session::screen, visit.body.required_text("reply"));
}

io::Task<Response> delegate(Visit& visit) {
  return call_on<OpenedSession>(visit, &Session::delegate);
}

io::Task<Response> begin_task(Visit& visit) {
  return call_on<TaskId>(visit, &Session::begin_task);
}

io::Task<Response> close_session(Visit& visit) {
  Response response = co_await call_on<void>(visit, &Session::close);
  if (response) visit.site.sessions.drop(visit.token);
  co_return response;
}

io::Task<Response> deliver(Visit& visit) {
  Body& body = visit.body;
  const std::string word = body.required_text("trust");
  const Result<Trust> trust = text::one_of<Trust>({"external", "user", "system"})(word);
  if (!trust) body.refuse("trust", "has a mistake: " + trust.error());

  return call_on<api::Content>(
      visit, &capabilities::Channel::deliver, SessionId{body.required_text("session")},
      body.required_text("source"), trust.value_or(Trust::external), body.required_text("text"));
}

}  // namespace

std::vector<Route> own_routes() {
  const std::vector agent{api::Role::agent};
  const std::vector session{api::Role::session};
  const std::vector channel{api::Role::channel};
  return {
      {"POST", "/api/v1/agent/openSession", agent, Takes::json, open_session},
      {"POST", "/api/v1/agent/resumes", agent, Takes::json, resumes},
      {"POST", "/api/v1/agent/acknowledge", agent, Takes::json, acknowledge},
      {"POST", "/api/v1/agent/placeholders", agent, Takes::json, placeholders},
      {"POST", "/api/v1/session/describe", session, Takes::json, describe},
      {"POST", "/api/v1/session/ask", session, Takes::json, ask},
      {"POST", "/api/v1/session/check", session, Takes::json, check},
      {"POST", "/api/v1/session/wait", session, Takes::json, await_answer},
      {"POST", "/api/v1/session/spend", session, Takes::json, spend},
      {"POST", "/api/v1/session/finish", session, Takes::json, finish},
      {"POST", "/api/v1/session/withdraw", session, Takes::json, withdraw},
      {"POST", "/api/v1/session/raiseTaint", session, Takes::json, raise_taint},
      {"POST", "/api/v1/session/report", session, Takes::json, report},
      {"POST", "/api/v1/session/screen", session, Takes::json, screen},
      {"POST", "/api/v1/session/delegate", session, Takes::json, delegate},
      {"POST", "/api/v1/session/beginTask", session, Takes::json, begin_task},
      {"POST", "/api/v1/session/close", session, Takes::json, close_session},
      {"POST", "/api/v1/channel/deliver", channel, Takes::json, deliver},
  };
}

}  // namespace tipstaff::prax
