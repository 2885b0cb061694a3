#include "adapters/sandbox/namespaces.hpp"

#include <fmt/core.h>

#include "adapters/os/files.hpp"

namespace tipstaff::sandbox {

NamespaceSettings read_namespace_settings() {
  const auto setting = [](const std::string& name) {
    return os::read_file("/proc/sys/" + name).value_or("");
  };

  NamespaceSettings settings{
      .restricted_by_apparmor = setting("kernel/apparmor_restrict_unprivileged_userns") == "1\n",
      .switched_off = setting("kernel/unprivileged_userns_clone") == "0\n",
  };
  for (const char* kind : {"uts", "ipc", "pid", "mnt", "net", "user"}) {
    const std::string name = fmt::format("max_{}_namespaces", kind);
    if (setting("user/" + name) == "0\n") settings.zero_limit = "user." + name;
  }
  return settings;
}

std::string explain_blocked_namespaces(const NamespaceSettings& settings, const Path& init) {
  if (!settings.zero_limit.empty()) {
    return fmt::format(
        "this host allows no new namespaces: {0} is 0.\n"
        "  To fix it: sudo sysctl -w {0}=15000",
        settings.zero_limit);
  }
  if (settings.switched_off) {
    return "this host has switched off unprivileged user namespaces.\n"
           "  To fix it: sudo sysctl -w kernel.unprivileged_userns_clone=1";
  }
  if (settings.restricted_by_apparmor) {
    return fmt::format(
        "AppArmor restricts unprivileged user namespaces on this host.\n"
        "  To fix it, allow them for Tipstaff:\n"
        "    echo 'abi <abi/4.0>, profile tipstaff \"{}\" flags=(unconfined) {{ userns, }}' |\n"
        "      sudo tee /etc/apparmor.d/tipstaff && sudo apparmor_parser -r "
        "/etc/apparmor.d/tipstaff",
        init.string());
  }
  return "this host refuses to make user namespaces, as most containers and sandboxes do.\n"
         "  To fix it, run Tipstaff outside the container, or start the container with\n"
         "  --security-opt seccomp=unconfined --security-opt apparmor=unconfined\n"
         "  --security-opt systempaths=unconfined";
}

}  // namespace tipstaff::sandbox
