#include "adapters/rpc/connection.hpp"

#include <capnp/rpc-twoparty.h>
#include <sys/socket.h>

#include "adapters/rpc/exports.hpp"
#include "adapters/rpc/metered_stream.hpp"
#include "adapters/rpc/relay.hpp"
#include "adapters/rpc/socket.hpp"
#include "kernel/base/overloaded.hpp"

namespace tipstaff::rpc {
namespace {

constexpr auto login_patience = 30 * kj::SECONDS;

/// Each can leave a capability behind, with its timer.
constexpr std::size_t most_logins = 1000;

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
  DoorServer(Site& site, std::shared_ptr<capabilities::Door> door, capabilities::Peer peer)
      : Relay{site, std::move(door)}, peer_{peer} {}

 private:
  using Door = capabilities::Door;

  kj::Promise<void> login(LoginContext context) override {
    if (++logins_ > most_logins) {
      wire::write(context.getResults().initRefusal(),
                  Refusal{RefusalCode::over_limit, "this connection has logged in too often"});
      return kj::READY_NOW;
    }

    const auto put = [&site = site()](auto results, const auto& access) {
      const Answer<void> admitted = site.tab.sign(access.identity);
      if (!admitted) return wire::write(results.initRefusal(), admitted.error());
      put_access(site, results, access);
    };
    return relay<capabilities::Access>(context, put, &Door::login, peer_,
                                       read_text(context.getParams().getToken()));
  }

  kj::Promise<void> unlock(UnlockContext context) override {
    const auto put = [&site = site()](auto results, const auto& person) {
      std::ignore = site.tab.sign({api::Role::person});
      results.setPerson(exported(site, person));
    };
    return relay<std::shared_ptr<capabilities::Person>>(
        context, put, &Door::unlock, peer_, read_text(context.getParams().getPassphrase()));
  }

  capabilities::Peer peer_;
  std::size_t logins_ = 0;
};

struct Accepted {
  Accepted(std::shared_ptr<Site> own, kj::Own<kj::AsyncCapabilityStream> accepted,
           wire::api::Door::Client door)
      : site{std::move(own)},
        stream{kj::mv(accepted)},
        messages{*site, *stream, &network},
        network{messages, listeners_per_call, capnp::rpc::twoparty::Side::SERVER},
        system{capnp::makeRpcServer(network, kj::mv(door))} {}
  ~Accepted() noexcept(false) { site->tab.close(); }

  std::shared_ptr<Site> site;
  kj::Own<kj::AsyncCapabilityStream> stream;
  MeteredStream messages;
  capnp::TwoPartyVatNetwork network;
  capnp::RpcSystem<capnp::rpc::twoparty::VatId> system;
};

}  // namespace

kj::Promise<void> serve_connection(Grounds& grounds, os::WaitingRoom& strangers,
                                   kj::Own<kj::AsyncCapabilityStream> stream,
                                   std::shared_ptr<capabilities::Door> door) {
  const auto site = std::make_shared<Site>(grounds, strangers.seat(stream->getFd().orDefault(-1)));
  auto server = kj::heap<DoorServer>(*site, std::move(door), peer_of(*stream));
  auto connection = kj::heap<Accepted>(site, kj::mv(stream), kj::mv(server));

  kj::Timer& timer = grounds.io.provider->getTimer();
  auto turned_away = timer.afterDelay(login_patience).then([site]() -> kj::Promise<void> {
    if (site->tab.is_signed()) return kj::NEVER_DONE;
    return kj::READY_NOW;
  });
  auto over = connection->network.onDisconnect().exclusiveJoin(kj::mv(turned_away));
  return over.attach(kj::mv(connection));
}

}  // namespace tipstaff::rpc
