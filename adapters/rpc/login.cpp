#include <fmt/core.h>

#include <cstdlib>

#include "adapters/os/files.hpp"
#include "adapters/rpc/client.hpp"
#include "adapters/rpc/daemon_process.hpp"
#include "adapters/rpc/remote.hpp"
#include "kernel/base/limits.hpp"

namespace tipstaff::rpc {
namespace {

/// A daemon that is stopping can still accept a connection, and then drop it.
constexpr int login_tries = 5;

std::string_view holder_of(api::Role role) {
  switch (role) {
    case api::Role::agent:
      return "an agent";
    case api::Role::session:
      return "a session";
    case api::Role::exec:
      return "a launcher";
    case api::Role::auditor:
      return "an auditor";
    case api::Role::person:
      return "a person";
  }
  return "somebody else";
}

capnp::Capability::Client granted(wire::api::Door::LoginResults::Reader results, api::Role role) {
  switch (role) {
    case api::Role::agent:
      return results.getAgent();
    case api::Role::session:
      return results.getSession();
    case api::Role::exec:
      return results.getExec();
    case api::Role::auditor:
      return results.getAuditor();
    case api::Role::person:
      return results.getPerson();
  }
  return nullptr;
}

Result<std::string> token_for(const os::Home& home, const LoginOptions& options) {
  if (options.token) return *options.token;

  // An empty token is a harness's mistake, and must not make it the person.
  if (const char* token = std::getenv("TIPSTAFF_TOKEN")) {
    if (*token == '\0') return failure("$TIPSTAFF_TOKEN is set but empty");
    return token;
  }

  auto key = os::read_file(home.person_key(), kibibyte);
  if (key && key->ends_with('\n')) key->pop_back();
  return key;
}

Answer<Login> present(const std::shared_ptr<Link>& link, const std::string& token) {
  Remote door{.link = link, .capability = link->door()};
  auto request = door.as<wire::api::Door>().loginRequest();
  request.setToken(wire::as_text(token));
  return door.call(request, [&](auto results) {
    const api::Identity identity = wire::read(results.getIdentity());
    return Login{identity, door.beside(granted(results, identity.role))};
  });
}

}  // namespace

template <class Wanted>
Answer<Wanted> Login::as(api::Role role) const {
  if (identity_.role == role) return Wanted{remote_};
  const bool by_token = identity_.role != api::Role::person;
  return refused(RefusalCode::forbidden,
                 fmt::format("only {} can do this, and {} is that of {}", holder_of(role),
                             by_token ? "the token" : "the key", holder_of(identity_.role)));
}

Answer<Person> Login::person() const {
  return as<Person>(api::Role::person);
}

Answer<Auditor> Login::auditor() const {
  if (auto self = person()) return self->auditor();
  return as<Auditor>(api::Role::auditor);
}

Answer<Agent> Login::agent() const {
  return as<Agent>(api::Role::agent);
}

Answer<Session> Login::session() const {
  return as<Session>(api::Role::session);
}

Answer<Exec> Login::exec() const {
  return as<Exec>(api::Role::exec);
}

Answer<Login> log_in(const os::Home& home, const LoginOptions& options) {
  for (int tries = 1;; ++tries) {
    auto socket = reach_daemon(home, options.start_daemon);
    if (!socket) return refused(RefusalCode::unavailable, socket.error());
    if (!*socket) return refused(RefusalCode::unavailable, "no daemon is running");

    const auto token = token_for(home, options);
    if (!token) return refused(RefusalCode::forbidden, token.error());

    const auto link = std::make_shared<Link>(std::move(*socket));
    auto login = present(link, *token);
    if (link->connected() || tries == login_tries) return login;
  }
}

Answer<Login> log_in() {
  const auto home = os::find_home();
  if (!home) return refused(RefusalCode::unavailable, home.error());
  return log_in(*home);
}

}  // namespace tipstaff::rpc
