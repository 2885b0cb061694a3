#include "adapters/os/home.hpp"

#include <pwd.h>
#include <unistd.h>

#include <cstdlib>

#include "kernel/text/safe_path.hpp"

namespace tipstaff::os {
namespace {

std::filesystem::path path_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

std::filesystem::path Home::agent_home(const std::string& agent) const {
  return root / "homes" / text::safe_name(agent);
}

std::filesystem::path Home::rerun_output(const std::string& approval) const {
  return root / "reruns" / text::safe_name(approval + ".out");
}

Result<std::filesystem::path> user_home() {
  if (auto home = path_variable("HOME"); home.is_absolute()) return home;
  if (const passwd* account = ::getpwuid(::getuid())) return account->pw_dir;
  return failure("this user has no home folder: set HOME or TIPSTAFF_HOME");
}

Result<Home> find_home() {
  if (const auto chosen = path_variable("TIPSTAFF_HOME"); !chosen.empty()) {
    return Home{std::filesystem::absolute(chosen)};
  }
  if (const auto state = path_variable("XDG_STATE_HOME"); state.is_absolute()) {
    return Home{state / "tipstaff"};
  }
  return user_home().map([](const auto& home) { return Home{home / ".local/state/tipstaff"}; });
}

std::filesystem::path program_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

}  // namespace tipstaff::os
