#include "kernel/skill/install.hpp"

#include <fmt/format.h>

#include "kernel/base/sha256.hpp"

namespace tipstaff::skill {
namespace {

// Its arguments are the folder, and then the binaries and the command of each step. Nothing that a
// skill wrote becomes part of this text.
constexpr std::string_view install_script = R"(set -f
export HOME="$1"; shift
prefix="$HOME/.local"
export PATH="$PATH:$prefix/bin" npm_config_prefix="$prefix" CARGO_INSTALL_ROOT="$prefix"
export GOBIN="$prefix/bin" GOFLAGS=-modcacherw
mkdir -p "$prefix/bin" && cd "$HOME" || exit
has() { for name; do command -v "$name" >/dev/null || return; done; }
wanted=
while [ $# -gt 0 ]; do
  if [ -z "$1" ]; then sh -ec "$2" || exit; elif ! has $1; then sh -ec "$2"; fi
  wanted="$wanted $1"; shift 2
done
has $wanted || { echo "no step installed $name" >&2; exit 1; })";

std::string tools_name(const SkillSetup& setup) {
  return hex(setup.content).substr(0, 32);
}

}  // namespace

std::string tools_folder(const SkillSetup& setup) {
  return "skills/" + tools_name(setup);
}

std::string tools_inside(const SkillSetup& setup) {
  return "/skills/" + tools_name(setup);
}

std::string programs_inside(const SkillSetup& setup) {
  return tools_inside(setup) + "/.local/bin";
}

std::vector<std::string> install_command(const SkillSetup& setup) {
  std::vector<std::string> command{"sh", "-c", std::string{install_script}, "install",
                                   tools_inside(setup)};
  for (const InstallStep& step : setup.needs.install) {
    command.push_back(fmt::format("{}", fmt::join(step.binaries, " ")));
    command.push_back(step.command);
  }
  return command;
}

}  // namespace tipstaff::skill
