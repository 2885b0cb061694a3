#include "actors/capabilities/agent.hpp"

#include "actors/capabilities/token.hpp"

namespace tipstaff::capabilities {

void Agent::open_session(Then<OpenedSession> then) {
  Services& services = bearer_.services();
  const SessionId id{actors::fresh_id()};
  const Token token = mint_token();
  const gate::OpenSession open{
      .id = id, .by = Principal::agent, .question_limit = services.limits.pending_questions};

  const auto opened = [&services, agent = name_, id, token](const Reply&) {
    return OpenedSession{{id, token.text},
                         share<Session>(services, Bearer{services, token.hash}, agent, id)};
  };
  bearer_.submit({{gate_stream(name_), gate::Input{open}},
                  issue(token, registry::Role::session, name_, id.text)},
                 on_reply(std::move(then), opened));
}

void Agent::launch(api::Launch request, Then<Launched> then) {
  launch_exec(bearer_, {.agent = name_, .by = Principal::agent}, std::move(request),
              std::move(then));
}

}  // namespace tipstaff::capabilities
