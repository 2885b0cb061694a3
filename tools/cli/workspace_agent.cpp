#include "tools/cli/workspace_agent.hpp"

#include <cctype>
#include <string>

#include "kernel/base/sha256.hpp"

namespace tipstaff::cli {

AgentName agent_of_workspace(const std::filesystem::path& workspace) {
  constexpr std::size_t longest_stem = 40;
  constexpr std::size_t hash_digits = 12;

  std::string stem;
  for (const char letter : workspace.filename().string().substr(0, longest_stem)) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0) {
      stem += letter;
    } else if (!stem.empty() && stem.back() != '-') {
      stem += '-';
    }
  }
  if (!stem.empty() && stem.back() != '-') stem += '-';
  return {stem + hex(sha256(workspace.native())).substr(0, hash_digits)};
}

}  // namespace tipstaff::cli
