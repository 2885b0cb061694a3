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

void enter(const Bearer& bearer, const registry::Credential& credential, Then<Access> then) {
  Services& services = bearer.services();
  const AgentName& agent = credential.agent;
  switch (credential.role) {
    case registry::Role::agent:
      return then(Access{{api::Role::agent, agent}, share<Agent>(services, bearer, agent)});
    case registry::Role::channel:
      return then(Access{{api::Role::channel, agent}, share<Channel>(services, bearer, agent)});
    case registry::Role::auditor:
      return then(Access{{api::Role::auditor}, share<Auditor>(services, bearer)});
    case registry::Role::taint:
      return then(refused(RefusalCode::forbidden, "a taint token only raises taint, over HTTP"));
    case registry::Role::session:
      return enter_session(bearer, credential, std::move(then));
    case registry::Role::exec:
      return enter_exec(bearer, credential, std::move(then));
  }
}

class MainDoor final : public Door {
 public:
  explicit MainDoor(Services& services) : services_{services} {}

  void login(Peer peer, std::string_view token, Then<Access> then) override {
    // A person gets in during an outage, to see what is wrong and to stop the daemon.
    const Digest hash = sha256(token);
    if (services_.person_lock.is_key(hash)) return then(Access{{api::Role::person}, person()});

    const Bearer bearer{services_, hash, peer};
    if (const auto allowed = bearer.check(); !allowed) return then(refused(allowed.error()));
    enter(bearer, bearer.world().registry.credentials.at(hash), std::move(then));
  }

  void unlock(Peer peer, std::string passphrase, Then<std::shared_ptr<Person>> then) override {
    const auto admit_person = [this, then = std::move(then)](const Answer<void>& right) {
      then(right.map([this] { return person(); }));
    };
    services_.person_lock.try_passphrase(std::move(passphrase), admit_person, peer);
  }

 private:
  std::shared_ptr<Person> person() { return share<Person>(services_, services_, "api"); }

  Services& services_;
};

bool is_plugin_worker(const World& world, const Exec& exec) {
  const gate::Gate* gate = find_gate(world, exec.agent());
  const auto* session = gate == nullptr ? nullptr : gate::find_session(*gate, exec.session());
  return session != nullptr && session->by == Principal::plugin;
}

class SandboxDoor final : public Door {
 public:
  explicit SandboxDoor(std::shared_ptr<Exec> exec) : exec_{std::move(exec)} {}

  void login(Peer /*peer*/, std::string_view token, Then<Access> then) override {
    if (!token.empty()) return then(only_its_session());

    const Bearer bearer = exec_->bearer().confined();
    if (is_plugin_worker(bearer.world(), *exec_)) {
      return then(refused(RefusalCode::forbidden, "a plugin's worker holds no session"));
    }
    then(bearer.check().map([&] {
      return Access{{api::Role::session, exec_->agent()},
                    share<Session>(bearer.services(), bearer, exec_->agent(), exec_->session())};
    }));
  }

  void unlock(Peer /*peer*/, std::string /*passphrase*/,
              Then<std::shared_ptr<Person>> then) override {
    then(only_its_session());
  }

 private:
  static tl::unexpected<Refusal> only_its_session() {
    return refused(RefusalCode::forbidden, "a sandbox gets only its own session, with no token");
  }

  std::shared_ptr<Exec> exec_;
};

}  // namespace

std::shared_ptr<Door> main_door(Services& services) {
  return std::make_shared<MainDoor>(services);
}

std::shared_ptr<Door> sandbox_door(std::shared_ptr<Exec> exec) {
  return std::make_shared<SandboxDoor>(std::move(exec));
}

}  // namespace tipstaff::capabilities
