// The client's end of a connection, for this folder only.
#pragma once

#include <capnp/rpc-twoparty.h>
#include <kj/async-io.h>

#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "adapters/os/fd.hpp"
#include "adapters/rpc/client.hpp"
#include "adapters/rpc/patience.hpp"
#include "adapters/rpc/socket.hpp"
#include "schemas/api.codec.hpp"

namespace tipstaff::rpc {

class Link {
 public:
  explicit Link(os::Fd socket);

  [[nodiscard]] wire::api::Door::Client door();
  [[nodiscard]] kj::AsyncIoContext& io() { return *io_; }
  [[nodiscard]] bool connected() const { return connected_; }

  /// Fails once the patience has run out.
  kj::Promise<void> silence(Patience& patience);

  /// Puts a failed call into words.
  Refusal refusal_for(const kj::Exception& fault);

 private:
  std::shared_ptr<kj::AsyncIoContext> io_;
  kj::Own<kj::AsyncCapabilityStream> stream_;
  capnp::TwoPartyVatNetwork network_;
  capnp::RpcSystem<capnp::rpc::twoparty::VatId> system_;
  bool connected_ = true;
};

struct Remote {
  std::shared_ptr<Link> link;
  capnp::Capability::Client capability;
  /// An exec's call to `hear` stays open while its caller does other things.
  kj::Maybe<kj::ForkedPromise<void>> hearing;
  std::optional<Answer<std::vector<api::News>>> heard;

  template <class Interface>
  typename Interface::Client as() {
    return capability.castAs<Interface>();
  }

  /// Another capability on the same connection.
  [[nodiscard]] std::shared_ptr<Remote> beside(capnp::Capability::Client other) const;

  /// Sends the request and waits. `take` makes a value of results that hold no refusal.
  template <class Params, class Results, class Take>
  auto call(capnp::Request<Params, Results>& request, Take take)
      -> Answer<std::invoke_result_t<Take, typename Results::Reader>> {
    try {
      if (request.totalSize().wordCount * sizeof(capnp::word) > largest_message) {
        return refused(RefusalCode::over_limit, over_largest_message());
      }
      kj::Promise<capnp::Response<Results>> sent = request.send();
      Patience* const patience = Patience::current();
      if (patience != nullptr) {
        sent = sent.exclusiveJoin(
            link->silence(*patience).then([]() -> capnp::Response<Results> { KJ_UNREACHABLE; }));
      }
      const auto response = sent.wait(link->io().waitScope);
      if (patience != nullptr) patience->note_answer();

      const typename Results::Reader results = response;
      if (results.hasRefusal()) return refused(wire::read(results.getRefusal()));
      if constexpr (std::is_void_v<decltype(take(results))>) {
        return {};
      } else {
        return take(results);
      }
    } catch (const kj::Exception& fault) {
      return refused(link->refusal_for(fault));
    }
  }

  template <class Params, class Results>
  Answer<void> call(capnp::Request<Params, Results>& request) {
    return call(request, [](auto) {});
  }
};

std::shared_ptr<Remote> make_remote(std::shared_ptr<Link> link,
                                    capnp::Capability::Client capability);

template <class Results>
Launched launched_from(const Remote& remote, Results results) {
  Launched launched{.facts = wire::read(results.getLaunched())};
  if (results.hasExec()) launched.exec.emplace(remote.beside(results.getExec()));
  return launched;
}

template <class List>
auto read_list(List list) {
  std::vector<decltype(wire::read(list[0]))> values;
  values.reserve(list.size());
  for (const auto item : list) {
    values.push_back(wire::read(item));
  }
  return values;
}

}  // namespace tipstaff::rpc
