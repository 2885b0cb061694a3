// The calls of the MCP gateway and of hooks.
#include "adapters/rpc/remote.hpp"

namespace tipstaff::rpc {

Answer<std::vector<std::string>> Session::define(const std::string& server,
                                                 const std::vector<std::string>& definitions) {
  auto request = remote().as<wire::api::Session>().defineRequest();
  request.setServer(wire::as_text(server));
  auto list = request.initDefinitions(definitions.size());
  for (unsigned at = 0; at < list.size(); ++at) {
    list.set(at, wire::as_text(definitions[at]));
  }
  return remote().call(request, [](auto results) {
    std::vector<std::string> texts;
    for (const capnp::Text::Reader text : results.getStandIns()) {
      texts.emplace_back(text.begin(), text.end());
    }
    return texts;
  });
}

Answer<Session> Agent::conversation(const std::string& name) {
  auto request = remote().as<wire::api::Agent>().conversationRequest();
  request.setName(wire::as_text(name));
  return remote().call(
      request, [&](auto results) { return Session{remote().beside(results.getSession())}; });
}

Answer<Session> Person::conversation(const AgentName& agent,
                                     const std::optional<PolicySource>& policy,
                                     const std::string& name) {
  auto request = remote().as<wire::api::Person>().conversationRequest();
  request.setAgent(wire::as_text(agent));
  if (policy) wire::write(request.initPolicy(), *policy);
  request.setName(wire::as_text(name));
  return remote().call(
      request, [&](auto results) { return Session{remote().beside(results.getSession())}; });
}

}  // namespace tipstaff::rpc
