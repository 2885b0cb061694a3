#include "adapters/rpc/relay.hpp"

#include <kj/async.h>

namespace tipstaff::rpc {

kj::Promise<void> visit_loop(actors::Loop& loop, std::function<void(std::function<void()>)> work,
                             kj::Function<void()> finish) {
  auto [promise, fulfiller] = kj::newPromiseAndCrossThreadFulfiller<void>();

  // If the work fails and drops this uncalled, the caller gets an exception rather than silence.
  const auto shared = std::make_shared<decltype(fulfiller)>(kj::mv(fulfiller));
  loop.post([work = std::move(work), shared] { work([shared] { (*shared)->fulfill(); }); });
  return promise.then(kj::mv(finish));
}

}  // namespace tipstaff::rpc
