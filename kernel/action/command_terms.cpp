#include "kernel/action/command_terms.hpp"

namespace tipstaff {

std::vector<CommandTerm> command_terms(const Command& command) {
  std::vector<CommandTerm> terms{
      {"workspace", command.workspace}, {"sandbox", command.sandbox}, {"image", command.image}};
  if (const std::optional<Placement>& placement = command.placement) {
    terms.push_back({"phase", std::string{name_of(placement->phase)}});
    terms.push_back({"folder", placement->folder});
    terms.push_back({"input", "whatever the agent sends it"});
    for (const std::string& mount : placement->mounts) {
      terms.push_back({"mount", mount});
    }
    for (const std::string& variable : placement->environment) {
      terms.push_back({"variable", variable});
    }
  }
  std::erase_if(terms, [](const CommandTerm& term) { return term.value.empty(); });
  return terms;
}

}  // namespace tipstaff
