#include "actors/capabilities/door.hpp"

#include "kernel/base/sha256.hpp"

namespace tipstaff::capabilities {
namespace {

/// Gives the access once the capability has taken up its session or exec.
Then<void> admit(Access access, Then<Access> then) {
  return [access = std::move(access), then = std::move(then)](const Answer<void>& taken_up) {
    then(taken_up.map([&] { return access; }));
  };
}

void enter_session(const Bearer& bearer, const registry::Credential& credential,
                   Then<Access> then) {
  const auto session =
      share<Session>(bearer.services(), bearer, credential.agent, SessionId{credential.subject});
  session->resume(admit({{api::Role::session, credential.agent}, session}, std::move(then)));
}

void enter_exec(const Bearer& bearer, const registry::Credential& credential, Then<Access> then) {
  const AttemptId id{credential.subject};
  const auto state = bearer.world().execs.find(exec_stream(credential.agent, id));
  if (state == bearer.world().execs.end()) {
    return then(refused(RefusalCode::unknown, "that command has already ended"));
  }

  const auto exec = share<Exec>(bearer.services(), bearer, credential.agent, id,
                                state->second.session, state->second.command);
  exec->attach(admit({{api::Role::exec, credential.agent}, exec}, std::move(then)));
}

}  // namespace

void Door::login(std::string_view token, Then<Access> then) {
  const Digest hash = sha256(token);

  // A person gets in during an outage, to see what is wrong and to stop the daemon.
  if (hash == person_key_) {
    return then(Access{{api::Role::person}, share<Person>(services_, services_, "api")});
  }

  const Bearer bearer{services_, hash};
  if (const auto allowed = bearer.check(); !allowed) return then(refused(allowed.error()));

  const registry::Credential credential = bearer.world().registry.credentials.at(hash);
  switch (credential.role) {
    case registry::Role::agent:
      return then(Access{{api::Role::agent, credential.agent},
                         share<Agent>(services_, bearer, credential.agent)});
    case registry::Role::auditor:
      return then(Access{{api::Role::auditor}, share<Auditor>(services_, bearer)});
    case registry::Role::session:
      return enter_session(bearer, credential, std::move(then));
    case registry::Role::channel:
      return then(refused(Refusal{RefusalCode::forbidden, "a channel cannot log in here"}));
    case registry::Role::exec:
      return enter_exec(bearer, credential, std::move(then));
  }
}

}  // namespace tipstaff::capabilities
