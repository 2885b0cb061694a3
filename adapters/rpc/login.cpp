#include <fmt/core.h>

#include <cstdlib>

#include "adapters/os/files.hpp"
#include "adapters/os/terminal.hpp"
#include "adapters/rpc/client.hpp"
#include "adapters/rpc/daemon_process.hpp"
#include "adapters/rpc/remote.hpp"
#include "adapters/rpc/socket.hpp"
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
    case api::Role::channel:
      return "a channel";
    case api::Role::taint:
      break;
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
    case api::Role::channel:
      return results.getChannel();
    case api::Role::taint:
      break;
  }
  return nullptr;
}

/// Empty when the caller is not given one, and so is to be a person.
Result<std::optional<std::string>> token_for(const LoginOptions& options) {
  if (options.token) return options.token;

  // An empty token is a harness's mistake, and must not make it the person.
  const char* token = std::getenv("TIPSTAFF_TOKEN");
  if (token == nullptr) return std::nullopt;
  if (*token == '\0') return failure("$TIPSTAFF_TOKEN is set but empty");
  return token;
}

Result<std::string> person_key(const os::Home& home) {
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

Answer<Login> unlock(const std::shared_ptr<Link>& link, const std::string& passphrase) {
  Remote door{.link = link, .capability = link->door()};
  auto request = door.as<wire::api::Door>().unlockRequest();
  request.setPassphrase(wire::as_text(passphrase));
  return door.call(request, [&](auto results) {
    return Login{{api::Role::person}, door.beside(results.getPerson())};
  });
}

using Reach = std::function<Result<os::Fd>()>;
using Prove = std::function<Answer<Login>(const std::shared_ptr<Link>&)>;

Answer<Login> knock(const Reach& reach, const Prove& prove) {
  for (int tries = 1;; ++tries) {
    auto socket = reach();
    if (!socket) return refused(RefusalCode::unavailable, socket.error());
    if (!*socket) return refused(RefusalCode::unavailable, "no daemon is running");

    const auto link = std::make_shared<Link>(std::move(*socket));
    auto login = prove(link);
    if (link->connected() || tries == login_tries) return login;
  }
}

Answer<Login> log_in_as_person(const os::Home& home, const LoginOptions& options,
                               const Reach& reach) {
  if (std::error_code error; !std::filesystem::exists(home.passphrase(), error)) {
    return knock(reach, [&](const auto& link) -> Answer<Login> {
      const auto key = person_key(home);
      if (!key) return refused(RefusalCode::forbidden, key.error());
      return present(link, *key);
    });
  }

  // Nobody is asked in vain, and the connection that is used does not wait for their typing.
  const auto socket = reach();
  if (!socket) return refused(RefusalCode::unavailable, socket.error());
  if (!*socket) return refused(RefusalCode::unavailable, "no daemon is running");

  const auto passphrase =
      options.passphrase ? *options.passphrase : os::ask_unseen("Tipstaff passphrase: ");
  if (!passphrase) {
    return refused(RefusalCode::forbidden, "this needs the passphrase, but " + passphrase.error());
  }
  return knock(reach, [&](const auto& link) { return unlock(link, *passphrase); });
}

}  // namespace

template <class Wanted>
Answer<Wanted> Login::as(api::Role role) const {
  if (identity_.role == role) return Wanted{remote_};
  return refused(RefusalCode::forbidden, fmt::format("only {} can do this, and the caller is {}",
                                                     holder_of(role), holder_of(identity_.role)));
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

Answer<Channel> Login::channel() const {
  return as<Channel>(api::Role::channel);
}

Answer<Exec> Login::exec() const {
  return as<Exec>(api::Role::exec);
}

Answer<Login> log_in(const os::Home& home, const LoginOptions& options) {
  const auto token = token_for(options);
  if (!token) return refused(RefusalCode::forbidden, token.error());
  const Prove by_token = [&](const auto& link) { return present(link, token->value_or("")); };

  if (const char* address = std::getenv("TIPSTAFF_API")) {
    return knock([&] { return connect_loopback(address); }, by_token);
  }
  const Reach reach = [&] { return reach_daemon(home, options.start_daemon); };
  return token->has_value() ? knock(reach, by_token) : log_in_as_person(home, options, reach);
}

Answer<Login> log_in(const LoginOptions& options) {
  const auto home = os::find_home();
  if (!home) return refused(RefusalCode::unavailable, home.error());
  return log_in(*home, options);
}

}  // namespace tipstaff::rpc
