// The calls of a harness and of its chat front end.
#include "adapters/rpc/remote.hpp"

namespace tipstaff::rpc {
namespace {

template <class Results>
OpenedSession opened_from(const Remote& remote, Results results) {
  return {wire::read(results.getOpened()), Session{remote.beside(results.getSession())}};
}

}  // namespace

Answer<OpenedSession> Agent::open_session(const api::Opening& opening) {
  auto request = remote().as<wire::api::Agent>().openSessionRequest();
  wire::write(request.initOpening(), opening);
  return remote().call(request, [&](auto results) { return opened_from(remote(), results); });
}

Answer<Launched> Agent::launch(const api::Launch& launch) {
  auto request = remote().as<wire::api::Agent>().launchRequest();
  wire::write(request.initLaunch(), launch);
  return remote().call(request, [&](auto results) { return launched_from(remote(), results); });
}

Answer<std::vector<api::Resume>> Agent::resumes(Duration heartbeat) {
  auto request = remote().as<wire::api::Agent>().resumesRequest();
  request.setHeartbeat(heartbeat.count());
  return remote().call(request, [](auto results) { return read_list(results.getResumes()); });
}

Answer<void> Agent::acknowledge(const ApprovalId& approval) {
  auto request = remote().as<wire::api::Agent>().acknowledgeRequest();
  request.setApproval(wire::as_text(approval));
  return remote().call(request);
}

Answer<api::Ruling> Session::ask(const api::Call& call) {
  auto request = remote().as<wire::api::Session>().askRequest();
  wire::write(request.initCall(), call);
  return remote().call(request, [](auto results) { return wire::read(results.getRuling()); });
}

Answer<api::Progress> Session::check(const ApprovalId& approval) {
  auto request = remote().as<wire::api::Session>().checkRequest();
  request.setApproval(wire::as_text(approval));
  return remote().call(request, [](auto results) { return wire::read(results.getProgress()); });
}

Answer<api::Progress> Session::wait(const ApprovalId& approval, Duration heartbeat) {
  auto request = remote().as<wire::api::Session>().waitRequest();
  request.setApproval(wire::as_text(approval));
  request.setHeartbeat(heartbeat.count());
  return remote().call(request, [](auto results) { return wire::read(results.getProgress()); });
}

Answer<api::Ruling> Session::spend(const ApprovalId& approval, const api::Call& call) {
  auto request = remote().as<wire::api::Session>().spendRequest();
  request.setApproval(wire::as_text(approval));
  wire::write(request.initCall(), call);
  return remote().call(request, [](auto results) { return wire::read(results.getRuling()); });
}

Answer<void> Session::finish(const AttemptId& attempt, const std::string& failure) {
  auto request = remote().as<wire::api::Session>().finishRequest();
  request.setAttempt(wire::as_text(attempt));
  request.setFailure(wire::as_text(failure));
  return remote().call(request);
}

Answer<void> Session::withdraw(const ApprovalId& approval) {
  auto request = remote().as<wire::api::Session>().withdrawRequest();
  request.setApproval(wire::as_text(approval));
  return remote().call(request);
}

Answer<void> Session::raise_taint(const std::string& cause) {
  auto request = remote().as<wire::api::Session>().raiseTaintRequest();
  request.setCause(wire::as_text(cause));
  return remote().call(request);
}

Answer<api::Content> Session::report(const std::string& source, const std::string& text) {
  auto request = remote().as<wire::api::Session>().reportRequest();
  request.setSource(wire::as_text(source));
  request.setText(wire::as_text(text));
  return remote().call(request, [](auto results) { return wire::read(results.getContent()); });
}

Answer<api::Screened> Session::screen(const std::string& reply) {
  auto request = remote().as<wire::api::Session>().screenRequest();
  request.setReply(wire::as_text(reply));
  return remote().call(request, [](auto results) { return wire::read(results.getScreened()); });
}

Answer<api::SessionState> Session::describe() {
  auto request = remote().as<wire::api::Session>().describeRequest();
  return remote().call(request, [](auto results) { return wire::read(results.getState()); });
}

Answer<TaskId> Session::begin_task() {
  auto request = remote().as<wire::api::Session>().beginTaskRequest();
  return remote().call(request, [](auto results) { return TaskId{results.getTask().cStr()}; });
}

Answer<OpenedSession> Session::delegate() {
  auto request = remote().as<wire::api::Session>().delegateRequest();
  return remote().call(request, [&](auto results) { return opened_from(remote(), results); });
}

Answer<Launched> Session::launch(const api::Launch& launch) {
  auto request = remote().as<wire::api::Session>().launchRequest();
  wire::write(request.initLaunch(), launch);
  return remote().call(request, [&](auto results) { return launched_from(remote(), results); });
}

Answer<void> Session::close() {
  auto request = remote().as<wire::api::Session>().closeRequest();
  return remote().call(request);
}

Answer<api::Content> Channel::deliver(const SessionId& session, const std::string& source,
                                      Trust trust, const std::string& text) {
  auto request = remote().as<wire::api::Channel>().deliverRequest();
  request.setSession(wire::as_text(session));
  request.setSource(wire::as_text(source));
  request.setTrust(static_cast<wire::Trust>(trust));
  request.setText(wire::as_text(text));
  return remote().call(request, [](auto results) { return wire::read(results.getContent()); });
}

}  // namespace tipstaff::rpc
