// The calls about skills.
#include "adapters/rpc/remote.hpp"

namespace tipstaff::rpc {

Answer<void> Person::sync_skills(const AgentName& agent, const std::string& workspace,
                                 const std::vector<SkillSetup>& skills) {
  auto request = remote().as<wire::api::Person>().syncSkillsRequest();
  request.setAgent(wire::as_text(agent));
  request.setWorkspace(workspace);
  auto list = request.initSkills(skills.size());
  for (unsigned at = 0; at < list.size(); ++at) {
    wire::write(list[at], skills[at]);
  }
  return remote().call(request);
}

Answer<std::vector<api::SkillState>> Person::skills(const AgentName& agent) {
  auto request = remote().as<wire::api::Person>().skillsRequest();
  request.setAgent(wire::as_text(agent));
  return remote().call(request, [](auto results) { return read_list(results.getSkills()); });
}

Answer<std::vector<api::SkillState>> Session::skills() {
  auto request = remote().as<wire::api::Session>().skillsRequest();
  return remote().call(request, [](auto results) { return read_list(results.getSkills()); });
}

Answer<void> Exec::withdraw_skill(const std::string& folder) {
  auto request = remote().as<wire::api::Exec>().withdrawSkillRequest();
  request.setFolder(folder);
  return remote().call(request);
}

}  // namespace tipstaff::rpc
