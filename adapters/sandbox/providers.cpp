#include "adapters/sandbox/providers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "adapters/os/home.hpp"
#include "adapters/sandbox/bubblewrap.hpp"
#include "adapters/sandbox/docker.hpp"
#include "adapters/sandbox/environment.hpp"
#include "adapters/sandbox/subprocess.hpp"
#include "adapters/sandbox/survey.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::sandbox {

std::span<const Provider> providers() {
  static constexpr std::array table{
      Provider{.name = "bwrap", .open = open_bubblewrap, .begin = begin_survey},
      Provider{.name = "docker", .open = open_docker, .uses_image = true},
      Provider{.name = "subprocess",
               .open = open_subprocess,
               .warning = "the subprocess provider confines nothing: the command can read your "
                          "files and keys, and go around the gate"},
  };
  return table;
}

Result<const Provider*> choose_provider(std::string_view name, std::string_view image) {
  const auto table = providers();
  if (name.empty()) name = image.empty() ? table.front().name : "docker";

  const auto found = std::ranges::find(table, name, &Provider::name);
  if (found == table.end()) {
    return failure(
        fmt::format("a sandbox is bwrap, docker or subprocess, not {}", text::quote(name)));
  }
  if (found->uses_image && image.empty()) {
    return failure(fmt::format("a {} sandbox needs an image", name));
  }
  if (!found->uses_image && !image.empty()) {
    return failure(fmt::format("a {} sandbox takes no image", name));
  }
  return &*found;
}

Environment environment_for(const Provider& provider, const Environment& host,
                            const std::vector<std::string>& passed) {
  if (provider.uses_image) return image_environment(host, passed);

  // Last, so that no other program in Tipstaff's folder hides one that the host would choose.
  Environment variables = clean_environment(host, passed);
  const std::string own = ":" + os::program_folder().string();
  std::string& path = variables["PATH"];
  if ((":" + path + ":").find(own + ":") == std::string::npos) path += own;
  return variables;
}

}  // namespace tipstaff::sandbox
