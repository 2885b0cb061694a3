// A launcher's calls.
#include <kj/async-unix.h>

#include <algorithm>

#include "adapters/rpc/remote.hpp"
#include "adapters/rpc/socket.hpp"

namespace tipstaff::rpc {
namespace {

class LentListener final : public wire::api::Listener::Server {
 public:
  explicit LentListener(int descriptor) : descriptor_{descriptor} {}

  kj::Maybe<int> getFd() override { return descriptor_; }

 private:
  int descriptor_;
};

kj::ForkedPromise<void> start_hearing(Remote& remote) {
  auto take = [&remote](capnp::Response<wire::api::Exec::HearResults> results) {
    if (results.hasRefusal()) {
      remote.heard.emplace(refused(wire::read(results.getRefusal())));
    } else {
      remote.heard.emplace(read_list(results.getNews()));
    }
  };
  auto fail = [&remote](const kj::Exception& fault) {
    remote.heard.emplace(refused(remote.link->refusal_for(fault)));
  };
  return remote.as<wire::api::Exec>().hearRequest().send().then(kj::mv(take), kj::mv(fail)).fork();
}

}  // namespace

Answer<void> Exec::serve(std::span<const int> listeners) {
  while (!listeners.empty()) {
    const auto batch = listeners.first(std::min(listeners.size(), listeners_per_call));
    listeners = listeners.subspan(batch.size());

    auto request = remote().as<wire::api::Exec>().serveRequest();
    auto list = request.initListeners(batch.size());
    for (unsigned at = 0; at < batch.size(); ++at) {
      list.set(at, kj::heap<LentListener>(batch[at]));
    }
    if (auto served = remote().call(request); !served) return served;
  }
  return {};
}

Answer<void> Exec::guard_browser(int pipe, int endpoint, const std::string& key) {
  auto request = remote().as<wire::api::Exec>().guardBrowserRequest();
  request.setPipe(kj::heap<LentListener>(pipe));
  request.setEndpoint(kj::heap<LentListener>(endpoint));
  request.setKey(key);
  return remote().call(request);
}

Answer<void> Exec::start(const std::vector<std::string>& writable,
                         const std::vector<std::string>& readable) {
  const auto fill = [](auto list, const std::vector<std::string>& folders) {
    for (unsigned at = 0; at < list.size(); ++at) {
      list.set(at, folders[at]);
    }
  };
  auto request = remote().as<wire::api::Exec>().startRequest();
  fill(request.initWritable(writable.size()), writable);
  fill(request.initReadable(readable.size()), readable);
  return remote().call(request);
}

Answer<void> Exec::end(const Exit& exit) {
  auto request = remote().as<wire::api::Exec>().endRequest();
  wire::write(request.initExit(), exit);
  return remote().call(request);
}

Answer<void> Exec::clean() {
  auto request = remote().as<wire::api::Exec>().cleanRequest();
  return remote().call(request);
}

Answer<std::vector<api::News>> Exec::hear(std::span<const int> wake_on,
                                          std::optional<Duration> patience) {
  using Observer = kj::UnixEventPort::FdObserver;
  Remote& exec = remote();
  kj::AsyncIoContext& io = exec.link->io();

  if (exec.hearing == nullptr) exec.hearing = start_hearing(exec);
  auto woken = KJ_ASSERT_NONNULL(exec.hearing).addBranch();
  for (const int descriptor : wake_on) {
    auto observer = kj::heap<Observer>(io.unixEventPort, descriptor, Observer::OBSERVE_READ);
    auto readable = observer->whenBecomesReadable();
    woken = woken.exclusiveJoin(readable.attach(kj::mv(observer)));
  }
  if (patience) {
    // The loop's own clock stands still between waits.
    const auto now = kj::systemPreciseMonotonicClock().now();
    const auto delay = std::max<std::int64_t>(patience->count(), 0) * kj::MILLISECONDS;
    woken = woken.exclusiveJoin(io.provider->getTimer().atTime(now + delay));
  }
  woken.wait(io.waitScope);

  if (!exec.heard) return std::vector<api::News>{};
  auto news = std::move(*exec.heard);
  exec.heard.reset();
  exec.hearing = nullptr;
  return news;
}

}  // namespace tipstaff::rpc
