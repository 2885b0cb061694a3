// Sessions that are found again by a name, for callers that live for one call.
#include <fmt/core.h>

#include "actors/capabilities/agent.hpp"
#include "actors/capabilities/person.hpp"
#include "actors/capabilities/room.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::capabilities {
namespace {

constexpr std::size_t longest_conversation_name = 200;

using Conversing = Then<std::shared_ptr<Session>>;

const gate::Session* named(const Bearer& bearer, const LaunchTerms& terms,
                           const std::string& name) {
  const gate::Gate* gate = find_gate(bearer.world(), terms.agent);
  return gate == nullptr ? nullptr : gate::find_named(*gate, name, terms.by);
}

void take_up(const Bearer& bearer, const AgentName& agent, const SessionId& id, Conversing then) {
  auto session = share<Session>(bearer.services(), bearer, agent, id);
  session->resume([session, then = std::move(then)](const Answer<void>& resumed) {
    then(resumed.map([&] { return session; }));
  });
}

void converse(const Bearer& bearer, LaunchTerms terms, const std::string& name, Conversing then) {
  if (name.empty() || text::printable(name, longest_conversation_name) != name) {
    return then(refused(RefusalCode::invalid,
                        fmt::format("a conversation's name has 1 to {} printable characters",
                                    longest_conversation_name)));
  }
  if (const gate::Session* open = named(bearer, terms, name)) {
    return take_up(bearer, terms.agent, open->id, std::move(then));
  }
  if (const auto room = make_room(bearer, terms.agent); !room) return then(refused(room.error()));

  const Limits& limits = bearer.services().limits;
  const gate::OpenSession input{.id = {actors::fresh_id()},
                                .by = terms.by,
                                .policy = terms.policy,
                                .question_limit = limits.pending_questions,
                                .session_limit = limits.sessions,
                                .name = name};
  std::vector<Message> inputs = std::move(terms.first);
  inputs.push_back({gate_stream(terms.agent), gate::Input{input}});

  // Of two that open it at once the gate refuses one, which then finds the other's.
  bearer.submit(std::move(inputs), [bearer, terms, name, then](const Answer<Reply>& reply) {
    if (const gate::Session* open = named(bearer, terms, name)) {
      return take_up(bearer, terms.agent, open->id, then);
    }
    then(refused(reply ? Refusal{RefusalCode::unknown, "the session has closed"} : reply.error()));
  });
}

}  // namespace

void Agent::conversation(const std::string& name, Then<std::shared_ptr<Session>> then) {
  converse(bearer_, {.agent = name_, .by = Principal::agent}, name, std::move(then));
}

void Person::conversation(const AgentName& agent, const std::optional<PolicySource>& policy,
                          const std::string& name, Then<std::shared_ptr<Session>> then) {
  auto terms = prepare(agent, policy);
  if (!terms) return then(refused(terms.error()));
  converse(bearer_, std::move(*terms), name, std::move(then));
}

}  // namespace tipstaff::capabilities
