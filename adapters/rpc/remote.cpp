#include "adapters/rpc/remote.hpp"

#include <capnp/message.h>
#include <fmt/core.h>
#include <kj/io.h>

namespace tipstaff::rpc {
namespace {

/// A thread can have only one event loop, so its connections share it.
std::shared_ptr<kj::AsyncIoContext> thread_io() {
  thread_local std::weak_ptr<kj::AsyncIoContext> current;
  auto io = current.lock();
  if (!io) {
    io = std::make_shared<kj::AsyncIoContext>(kj::setupAsyncIo());
    current = io;
  }
  return io;
}

}  // namespace

bool Handle::connected() const {
  return remote_->link->connected();
}

Link::Link(os::Fd socket)
    : io_{thread_io()},
      stream_{io_->lowLevelProvider->wrapUnixSocketFd(kj::AutoCloseFd{socket.release()})},
      // With a limit of zero on what it receives, it would not send descriptors either.
      network_{*stream_, 1, capnp::rpc::twoparty::Side::CLIENT},
      system_{capnp::makeRpcClient(network_)} {}

wire::api::Door::Client Link::door() {
  capnp::MallocMessageBuilder message{8};
  auto server = message.initRoot<capnp::rpc::twoparty::VatId>();
  server.setSide(capnp::rpc::twoparty::Side::SERVER);
  return system_.bootstrap(server).castAs<wire::api::Door>();
}

kj::Promise<void> Link::silence(Patience& patience) {
  // The loop's own clock stands still between waits.
  const auto end =
      kj::systemPreciseMonotonicClock().now() + patience.for_next_call().count() * kj::MILLISECONDS;
  return io_->provider->getTimer().atTime(end).then([&patience]() -> kj::Promise<void> {
    return kj::Exception{kj::Exception::Type::OVERLOADED, __FILE__, __LINE__,
                         kj::str(patience.note_silence().c_str())};
  });
}

Refusal Link::refusal_for(const kj::Exception& fault) {
  const RefusalCode code = RefusalCode::unavailable;
  switch (fault.getType()) {
    case kj::Exception::Type::DISCONNECTED:
      connected_ = false;
      return {code, "the connection to the daemon was lost"};
    case kj::Exception::Type::UNIMPLEMENTED:
      return {code, "the running daemon is older than this program: run `tipstaff stop` and retry"};
    case kj::Exception::Type::OVERLOADED:
      return {code, fault.getDescription().cStr()};
    default:
      return {code,
              fmt::format("the call to the daemon failed: {}", fault.getDescription().cStr())};
  }
}

std::shared_ptr<Remote> make_remote(std::shared_ptr<Link> link,
                                    capnp::Capability::Client capability) {
  const auto release = [](Remote* remote) {
    const std::shared_ptr<Link> kept = remote->link;
    delete remote;
    // The daemon hears of the release only when the event loop turns.
    if (kept.use_count() > 1) kept->io().waitScope.poll();
  };
  return {new Remote{.link = std::move(link), .capability = std::move(capability)}, release};
}

std::shared_ptr<Remote> Remote::beside(capnp::Capability::Client other) const {
  return make_remote(link, std::move(other));
}

}  // namespace tipstaff::rpc
