#include "adapters/rpc/client.hpp"

#include <kj/async-unix.h>

#include <algorithm>
#include <iterator>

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

template <class Results>
Launched launched_from(const Remote& remote, Results results) {
  Launched launched{.facts = wire::read(results.getLaunched())};
  if (results.hasExec()) launched.exec.emplace(remote.beside(results.getExec()));
  return launched;
}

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

bool Handle::connected() const {
  return remote_->link->connected();
}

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

Answer<void> Exec::start() {
  auto request = remote().as<wire::api::Exec>().startRequest();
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

Answer<api::SessionState> Session::describe() {
  auto request = remote().as<wire::api::Session>().describeRequest();
  return remote().call(request, [](auto results) { return wire::read(results.getState()); });
}

Answer<void> Session::raise_taint(const std::string& cause) {
  auto request = remote().as<wire::api::Session>().raiseTaintRequest();
  request.setCause(wire::as_text(cause));
  return remote().call(request);
}

Answer<void> Session::close() {
  auto request = remote().as<wire::api::Session>().closeRequest();
  return remote().call(request);
}

Answer<OpenedSession> Agent::open_session() {
  auto request = remote().as<wire::api::Agent>().openSessionRequest();
  return remote().call(request, [&](auto results) {
    return OpenedSession{wire::read(results.getOpened()),
                         Session{remote().beside(results.getSession())}};
  });
}

Answer<Launched> Agent::launch(const api::Launch& launch) {
  auto request = remote().as<wire::api::Agent>().launchRequest();
  wire::write(request.initLaunch(), launch);
  return remote().call(request, [&](auto results) { return launched_from(remote(), results); });
}

Answer<api::Status> Auditor::status() {
  auto request = remote().as<wire::api::Auditor>().statusRequest();
  return remote().call(request, [](auto results) { return wire::read(results.getStatus()); });
}

Answer<std::vector<Record>> Auditor::read(std::uint64_t from, bool wait) {
  auto request = remote().as<wire::api::Auditor>().readRequest();
  request.setFrom(from);
  request.setWait(wait);
  return remote().call(request, [](auto results) { return read_list(results.getRecords()); });
}

Auditor Person::auditor() {
  auto request = remote().as<wire::api::Person>().auditorRequest();
  return Auditor{remote().beside(request.send().getAuditor())};
}

Answer<Launched> Person::launch(const AgentName& agent, const std::optional<PolicySource>& policy,
                                const api::Launch& launch) {
  auto request = remote().as<wire::api::Person>().launchRequest();
  request.setAgent(wire::as_text(agent));
  if (policy) wire::write(request.initPolicy(), *policy);
  wire::write(request.initLaunch(), launch);
  return remote().call(request, [&](auto results) { return launched_from(remote(), results); });
}

Answer<std::vector<api::Pending>> Person::approvals() {
  std::vector<api::Pending> all;
  while (true) {
    auto request = remote().as<wire::api::Person>().approvalsRequest();
    if (!all.empty()) request.setAfter(wire::as_text(all.back().question.id));
    auto page =
        remote().call(request, [](auto results) { return read_list(results.getPending()); });
    if (!page) return page;
    if (page->empty()) break;
    std::ranges::move(*page, std::back_inserter(all));
  }

  std::ranges::sort(all, {}, [](const api::Pending& pending) {
    return std::tie(pending.question.asked, pending.question.id);
  });
  return all;
}

Answer<api::Detail> Person::inspect(const std::string& approval) {
  auto request = remote().as<wire::api::Person>().inspectRequest();
  request.setApproval(wire::as_text(approval));
  return remote().call(request, [](auto results) { return wire::read(results.getDetail()); });
}

Answer<api::Pending> Person::decide(const std::string& approval, const api::Answer& answer) {
  auto request = remote().as<wire::api::Person>().decideRequest();
  request.setApproval(wire::as_text(approval));
  wire::write(request.initAnswer(), answer);
  return remote().call(request, [](auto results) { return wire::read(results.getDecided()); });
}

Answer<void> Person::apply_policy(const AgentName& agent, const PolicySource& policy) {
  auto request = remote().as<wire::api::Person>().applyPolicyRequest();
  request.setAgent(wire::as_text(agent));
  wire::write(request.initPolicy(), policy);
  return remote().call(request);
}

Answer<void> Person::stop() {
  auto request = remote().as<wire::api::Person>().stopRequest();
  auto stopped = remote().call(request);
  return connected() ? stopped : Answer<void>{};
}

}  // namespace tipstaff::rpc
