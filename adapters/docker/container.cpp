#include "adapters/docker/container.hpp"

#include <fmt/core.h>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

namespace tipstaff::docker {
namespace {

boost::json::object host_config(const Container& container) {
  constexpr std::int64_t cpu_period = 100'000;
  using boost::json::array;
  using boost::json::object;

  array mounts;
  for (const auto& [source, at, writable] : container.binds) {
    // Older engines would leave what is mounted beneath a read-only folder writable.
    mounts.emplace_back(object{{"Type", "bind"},
                               {"Source", source},
                               {"Target", at},
                               {"ReadOnly", !writable},
                               {"BindOptions", object{{"NonRecursive", !writable}}}});
  }
  object folders;
  for (const auto& [at, writable] : container.folders) {
    folders[at] = fmt::format("{},nosuid,nodev,mode=755,uid={},gid={}", writable ? "rw,exec" : "ro",
                              container.user, container.group);
  }

  const auto& [memory, cpus, pids] = container.limits;
  return {{"NetworkMode", "none"},
          {"CapDrop", array{"ALL"}},
          {"SecurityOpt", array{"no-new-privileges"}},
          {"ReadonlyRootfs", true},
          {"IpcMode", "private"},
          // An engine may be set to put an init of its own first.
          {"Init", false},
          {"LogConfig", object{{"Type", "none"}}},
          // For the gate's listeners.
          {"Sysctls", object{{"net.ipv4.ip_unprivileged_port_start", "0"}}},
          {"Memory", memory},
          {"MemorySwap", memory},
          {"CpuPeriod", cpu_period},
          {"CpuQuota", cpu_period * cpus},
          {"PidsLimit", pids},
          {"Mounts", std::move(mounts)},
          {"Tmpfs", std::move(folders)}};
}

}  // namespace

std::string describe(const Container& container) {
  using boost::json::array;
  using boost::json::object;

  object labels;
  for (const auto& [key, value] : container.labels) {
    labels[key] = value;
  }
  return boost::json::serialize(
      object{{"Image", container.image},
             {"Entrypoint", array(container.command.begin(), container.command.end())},
             {"Cmd", array{}},
             {"User", fmt::format("{}:{}", container.user, container.group)},
             {"Hostname", "sandbox"},
             {"WorkingDir", "/"},
             // The image's check would run outside the supervision of `tipstaff-init`.
             {"Healthcheck", object{{"Test", array{"NONE"}}}},
             {"Labels", std::move(labels)},
             {"HostConfig", host_config(container)}});
}

}  // namespace tipstaff::docker
