#include "adapters/rpc/connection.hpp"

#include <capnp/rpc-twoparty.h>

#include "adapters/rpc/exports.hpp"
#include "adapters/rpc/relay.hpp"
#include "adapters/rpc/socket.hpp"
#include "kernel/base/overloaded.hpp"

namespace tipstaff::rpc {
namespace {

constexpr auto login_patience = 30 * kj::SECONDS;

/// Past this, a client's further calls are not read until some have been answered.
constexpr std::size_t most_words_in_flight = 32 * mebibyte / sizeof(capnp::word);

void put_access(actors::Loop& loop, wire::api::Door::LoginResults::Builder results,
                const capabilities::Access& access) {
  const Overloaded put{
      [&](wire::api::Agent::Client agent) { results.setAgent(kj::mv(agent)); },
      [&](wire::api::Session::Client session) { results.setSession(kj::mv(session)); },
      [&](wire::api::Exec::Client exec) { results.setExec(kj::mv(exec)); },
      [&](wire::api::Auditor::Client auditor) { results.setAuditor(kj::mv(auditor)); },
      [&](wire::api::Person::Client person) { results.setPerson(kj::mv(person)); },
  };
  wire::write(results.initIdentity(), access.identity);
  std::visit([&](const auto& held) { put(exported(loop, held)); }, access.capability);
}

class DoorServer final : public wire::api::Door::Server, Relay<capabilities::Door> {
 public:
  DoorServer(actors::Loop& loop, std::shared_ptr<capabilities::Door> door,
             std::shared_ptr<bool> logged_in)
      : Relay{loop, std::move(door)}, logged_in_{std::move(logged_in)} {}

 private:
  kj::Promise<void> login(LoginContext context) override {
    const auto put = [&loop = loop(), logged_in = logged_in_](auto results, const auto& access) {
      *logged_in = true;
      put_access(loop, results, access);
    };
    return ask<capabilities::Access>(context, put, &capabilities::Door::login,
                                     read_text(context.getParams().getToken()));
  }

  std::shared_ptr<bool> logged_in_;
};

struct Peer {
  Peer(kj::Own<kj::AsyncCapabilityStream> accepted, wire::api::Door::Client door)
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

kj::Promise<void> serve_connection(kj::Own<kj::AsyncCapabilityStream> stream, kj::Timer& timer,
                                   actors::Loop& loop, std::shared_ptr<capabilities::Door> door) {
  const auto logged_in = std::make_shared<bool>(false);
  auto peer =
      kj::heap<Peer>(kj::mv(stream), kj::heap<DoorServer>(loop, std::move(door), logged_in));

  auto turned_away = timer.afterDelay(login_patience).then([logged_in]() -> kj::Promise<void> {
    if (*logged_in) return kj::NEVER_DONE;
    return kj::READY_NOW;
  });
  auto over = peer->network.onDisconnect().exclusiveJoin(kj::mv(turned_away));
  return over.attach(kj::mv(peer));
}

}  // namespace tipstaff::rpc
