// What an agent holds.
#include "adapters/rpc/exports.hpp"
#include "adapters/rpc/relay.hpp"

namespace tipstaff::rpc {
namespace {

class AgentServer final : public wire::api::Agent::Server, Relay<capabilities::Agent> {
 public:
  using Relay::Relay;

 private:
  using Agent = capabilities::Agent;

  kj::Promise<void> openSession(OpenSessionContext context) override {
    const auto put = [&loop = loop()](auto results, const capabilities::OpenedSession& opened) {
      wire::write(results.initOpened(), opened.facts);
      results.setSession(exported(loop, opened.session));
    };
    return ask<capabilities::OpenedSession>(context, put, &Agent::open_session);
  }

  kj::Promise<void> launch(LaunchContext context) override {
    return ask<capabilities::Launched>(context, put_launched(loop()), &Agent::launch,
                                       wire::read(context.getParams().getLaunch()));
  }
};

class SessionServer final : public wire::api::Session::Server, Relay<capabilities::Session> {
 public:
  using Relay::Relay;

 private:
  using Session = capabilities::Session;

  kj::Promise<void> describe(DescribeContext context) override {
    const auto put = [](auto results, const auto& state) {
      wire::write(results.initState(), state);
    };
    return ask<api::SessionState>(context, put, &Session::describe);
  }

  kj::Promise<void> raiseTaint(RaiseTaintContext context) override {
    return tell(context, &Session::raise_taint, read_text(context.getParams().getCause()));
  }

  kj::Promise<void> close(CloseContext context) override { return tell(context, &Session::close); }
};

}  // namespace

wire::api::Agent::Client exported(actors::Loop& loop, std::shared_ptr<capabilities::Agent> agent) {
  return kj::heap<AgentServer>(loop, std::move(agent));
}

wire::api::Session::Client exported(actors::Loop& loop,
                                    std::shared_ptr<capabilities::Session> session) {
  return kj::heap<SessionServer>(loop, std::move(session));
}

}  // namespace tipstaff::rpc
