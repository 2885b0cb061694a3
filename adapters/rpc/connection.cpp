#include "adapters/rpc/connection.hpp"

#include <capnp/rpc-twoparty.h>
#include <sys/socket.h>

#include "adapters/rpc/exports.hpp"
#include "adapters/rpc/relay.hpp"
#include "adapters/rpc/socket.hpp"
#include "kernel/base/overloaded.hpp"

namespace tipstaff::rpc {
namespace {

constexpr auto login_patience = 30 * kj::SECONDS;

/// Each can leave a capability behind, with its timer.
constexpr std::size_t most_logins = 1000;

/// Past this, a client's further calls are not read until some have been answered.
constexpr std::size_t most_words_in_flight = 32 * mebibyte / sizeof(capnp::word);

void put_access(Site& site, wire::api::Door::LoginResults::Builder results,
                const capabilities::Access& access) {
  const Overloaded put{
      [&](wire::api::Agent::Client agent) { results.setAgent(kj::mv(agent)); },
      [&](wire::api::Session::Client session) { results.setSession(kj::mv(session)); },
      [&](wire::api::Channel::Client channel) { results.setChannel(kj::mv(channel)); },
      [&](wire::api::Exec::Client exec) { results.setExec(kj::mv(exec)); },
      [&](wire::api::Auditor::Client auditor) { results.setAuditor(kj::mv(auditor)); },
      [&](wire::api::Person::Client person) { results.setPerson(kj::mv(person)); },
  };
  wire::write(results.initIdentity(), access.identity);
  std::visit([&](const auto& held) { put(exported(site, held)); }, access.capability);
}

capabilities::Peer peer_of(kj::AsyncIoStream& stream) {
  int domain = 0;
  unsigned size = sizeof domain;
  stream.getsockopt(SOL_SOCKET, SO_DOMAIN, &domain, &size);
  if (domain != AF_UNIX) return capabilities::Peer::other;

  ucred credentials{};
  size = sizeof credentials;
  stream.getsockopt(SOL_SOCKET, SO_PEERCRED, &credentials, &size);
  return credentials.uid == ::getuid() ? capabilities::Peer::owner : capabilities::Peer::other;
}

class DoorServer final : public wire::api::Door::Server, Relay<capabilities::Door> {
 public:
  DoorServer(Site& site, std::shared_ptr<capabilities::Door> door, capabilities::Peer peer,
             std::shared_ptr<bool> logged_in)
      : Relay{site, std::move(door)}, peer_{peer}, logged_in_{std::move(logged_in)} {}

 private:
  using Door = capabilities::Door;

  kj::Promise<void> login(LoginContext context) override {
    if (++logins_ > most_logins) {
      wire::write(context.getResults().initRefusal(),
                  Refusal{RefusalCode::over_limit, "this connection has logged in too often"});
      return kj::READY_NOW;
    }

    const auto put = [&site = site(), logged_in = logged_in_](auto results, const auto& access) {
      *logged_in = true;
      put_access(site, results, access);
    };
    return relay<capabilities::Access>(context, put, &Door::login, peer_,
                                       read_text(context.getParams().getToken()));
  }

  kj::Promise<void> unlock(UnlockContext context) override {
    const auto put = [&site = site(), logged_in = logged_in_](auto results, const auto& person) {
      *logged_in = true;
      results.setPerson(exported(site, person));
    };
    return relay<std::shared_ptr<capabilities::Person>>(
        context, put, &Door::unlock, peer_, read_text(context.getParams().getPassphrase()));
  }

  capabilities::Peer peer_;
  std::shared_ptr<bool> logged_in_;
  std::size_t logins_ = 0;
};

struct Accepted {
  Accepted(kj::Own<kj::AsyncCapabilityStream> accepted, wire::api::Door::Client door)
      : stream{kj::mv(accepted)},
        network{*stream, listeners_per_call, capnp::rpc::twoparty::Side::SERVER},
        system{capnp::makeRpcServer(network, kj::mv(door))} {
    system.setFlowLimit(most_words_in_flight);
  }

  kj::Own<kj::AsyncCapabilityStream> stream;
  capnp::TwoPartyVatNetwork network;
  capnp::RpcSystem<capnp::rpc::twoparty::VatId> system;
};

}  // namespace

kj::Promise<void> serve_connection(Site& site, kj::Own<kj::AsyncCapabilityStream> stream,
                                   std::shared_ptr<capabilities::Door> door) {
  const auto logged_in = std::make_shared<bool>(false);
  auto server = kj::heap<DoorServer>(site, std::move(door), peer_of(*stream), logged_in);
  auto connection = kj::heap<Accepted>(kj::mv(stream), kj::mv(server));

  kj::Timer& timer = site.io.provider->getTimer();
  auto turned_away = timer.afterDelay(login_patience).then([logged_in]() -> kj::Promise<void> {
    if (*logged_in) return kj::NEVER_DONE;
    return kj::READY_NOW;
  });
  auto over = connection->network.onDisconnect().exclusiveJoin(kj::mv(turned_away));
  return over.attach(kj::mv(connection));
}

}  // namespace tipstaff::rpc
