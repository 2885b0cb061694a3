#include "adapters/rpc/client_sandbox.hpp"

#include <kj/async-unix.h>

#include "adapters/rpc/remote.hpp"

namespace tipstaff::rpc {

/// The calls that stay open while their caller does other things.
struct Process::Calls {
  Input input = Input::open;
  std::optional<Answer<api::Output>> output;
  kj::Maybe<kj::ForkedPromise<void>> writing;
  kj::Maybe<kj::ForkedPromise<void>> reading;
};

Answer<Sandbox> Session::open_sandbox(const api::SandboxOptions& options) {
  auto request = remote().as<wire::api::Session>().openSandboxRequest();
  wire::write(request.initOptions(), options);
  return remote().call(
      request, [&](auto results) { return Sandbox{remote().beside(results.getSandbox())}; });
}

Answer<Permitted> Session::permit(const api::Call& call, const ApprovalId& approval) {
  auto request = remote().as<wire::api::Session>().permitRequest();
  wire::write(request.initCall(), call);
  request.setApproval(wire::as_text(approval));
  return remote().call(request, [&](auto results) {
    Permitted permitted{.ruling = wire::read(results.getRuling())};
    if (results.hasPermit()) permitted.permit.emplace(remote().beside(results.getPermit()));
    return permitted;
  });
}

Answer<OpenedSession> Session::begin_turn(Duration lifetime) {
  auto request = remote().as<wire::api::Session>().beginTurnRequest();
  request.setLifetime(lifetime.count());
  return remote().call(request, [&](auto results) {
    return OpenedSession{wire::read(results.getOpened()),
                         Session{remote().beside(results.getSession())}};
  });
}

Answer<void> Permit::report(const Exit& exit, std::uint64_t output_size) {
  auto request = remote().as<wire::api::Permit>().reportRequest();
  wire::write(request.initExit(), exit);
  request.setOutputSize(output_size);
  return remote().call(request);
}

Answer<BegunProcess> Sandbox::exec(const api::ExecRequest& request) {
  auto call = remote().as<wire::api::Sandbox>().execRequest();
  wire::write(call.initRequest(), request);
  return remote().call(call, [&](auto results) {
    BegunProcess begun{.facts = wire::read(results.getBegun())};
    if (results.hasProcess()) begun.process.emplace(remote().beside(results.getProcess()));
    return begun;
  });
}

Answer<void> Sandbox::close() {
  auto request = remote().as<wire::api::Sandbox>().closeRequest();
  return remote().call(request);
}

Process::Process(std::shared_ptr<Remote> remote)
    : Handle{std::move(remote)}, calls_{std::make_shared<Calls>()} {}

void Process::write(std::string_view data) {
  auto request = remote().as<wire::api::Process>().writeRequest();
  request.setData(kj::arrayPtr(data.data(), data.size()).asBytes());

  Input& input = calls_->input;
  input = Input::busy;
  auto take = [&input](capnp::Response<wire::api::Process::WriteResults> results) {
    input = results.hasRefusal() ? Input::closed : Input::open;
  };
  auto fail = [&input](const kj::Exception& /*lost*/) { input = Input::closed; };
  calls_->writing = request.send().then(kj::mv(take), kj::mv(fail)).fork();
}

Answer<void> Process::close_input() {
  calls_->input = Input::closed;
  auto request = remote().as<wire::api::Process>().closeInputRequest();
  return remote().call(request);
}

Process::Input Process::input() const {
  return calls_->input;
}

Answer<api::Output> Process::read(std::span<const int> wake_on) {
  using Observer = kj::UnixEventPort::FdObserver;
  Link& link = *remote().link;
  Calls& calls = *calls_;

  if (calls.reading == nullptr) {
    auto take = [&calls](capnp::Response<wire::api::Process::ReadResults> results) {
      if (results.hasRefusal()) {
        calls.output.emplace(refused(wire::read(results.getRefusal())));
      } else {
        calls.output.emplace(wire::read(results.getOutput()));
      }
    };
    auto fail = [&calls, &link](const kj::Exception& fault) {
      calls.output.emplace(refused(link.refusal_for(fault)));
    };
    auto sent = remote().as<wire::api::Process>().readRequest().send();
    calls.reading = sent.then(kj::mv(take), kj::mv(fail)).fork();
  }

  auto woken = KJ_ASSERT_NONNULL(calls.reading).addBranch();
  if (calls.input == Input::busy) {
    woken = woken.exclusiveJoin(KJ_ASSERT_NONNULL(calls.writing).addBranch());
  }
  for (const int descriptor : wake_on) {
    auto observer = kj::heap<Observer>(link.io().unixEventPort, descriptor, Observer::OBSERVE_READ);
    auto readable = observer->whenBecomesReadable();
    woken = woken.exclusiveJoin(readable.attach(kj::mv(observer)));
  }
  woken.wait(link.io().waitScope);

  if (!calls.output) return api::Output{};
  auto output = std::move(*calls.output);
  calls.output.reset();
  calls.reading = nullptr;
  return output;
}

Answer<void> Process::signal(int number) {
  auto request = remote().as<wire::api::Process>().signalRequest();
  request.setNumber(static_cast<std::uint8_t>(number));
  return remote().call(request);
}

Answer<void> Process::cancel() {
  auto request = remote().as<wire::api::Process>().cancelRequest();
  return remote().call(request);
}

}  // namespace tipstaff::rpc
