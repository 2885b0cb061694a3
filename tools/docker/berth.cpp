#include "tools/docker/berth.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>

#include "adapters/os/files.hpp"
#include "adapters/sandbox/container_folder.hpp"
#include "adapters/sandbox/mount_plan.hpp"
#include "kernel/base/sha256.hpp"

namespace tipstaff::keeper {
namespace {

constexpr const char* call_socket = "provided/channel";

/// For any user, since the container's may be another. The folder around it keeps the host's out.
Result<void> write_public_file(const Path& path, std::string_view content) {
  std::error_code reported_below;
  std::filesystem::create_directories(path.parent_path(), reported_below);
  const os::Fd file{::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444)};
  if (!file) return os::system_failure("writing " + path.string());
  return os::write_all(file.get(), path.native(), content);
}

/// A Java that an image has unpacked keeps roots of its own.
void trust_own_java(Order& order, const docker::Image& image) {
  constexpr std::string_view variable = "JAVA_HOME=";
  const auto store = order.files.find("/etc/ssl/certs/java/cacerts");
  for (const std::string& entry : image.environment) {
    if (store == order.files.end() || !entry.starts_with("JAVA_HOME=/")) continue;
    order.files.emplace(Path{entry.substr(variable.size())} / "lib/security/cacerts",
                        store->second);
  }
}

/// Each would be a writable folder on the engine's disk, of any size.
void replace_volumes(docker::Container& container, const docker::Image& image) {
  for (const std::string& volume : image.volumes) {
    const std::string at = (Path{volume} / "").lexically_normal().parent_path();
    if (std::ranges::count(container.binds, at, &docker::Bind::at) == 0) {
      container.folders.emplace(at, true);
    }
  }
}

}  // namespace

os::Fd lock_folder(const Path& folder, int operation) {
  os::Fd opened{::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  if (!opened || ::flock(opened.get(), operation) != 0) return {};
  return opened;
}

Result<Berth> Berth::make(const Path& home, const Path& engine) {
  const Path all = home / sandbox::containers_folder;
  const Path path = all / ("tipstaff-" + hex(os::random_bytes(8)));
  if (auto made = os::make_private_folder(all); !made) return failure(made.error());

  // A sweep must not come between the making and the locking.
  const os::Fd no_sweep = lock_folder(all, LOCK_SH);
  ::mkdir(path.c_str(), S_IRWXU);
  os::Fd folder = lock_folder(path, LOCK_EX);
  if (!folder) return os::system_failure("making " + path.string());

  return write_public_file(path / sandbox::engine_file, engine.native()).map([&] {
    return Berth{path, std::move(folder)};
  });
}

Result<docker::Container> Berth::furnish(Order order, const docker::Image& image) const {
  const Path inside{sandbox::provided_folder};
  const auto on_host = [&](const Path& at) {
    return sandbox::translate(at, {{inside, path_ / "provided"}});
  };
  docker::Container& container = order.container;
  trust_own_java(order, image);

  // The engine cannot make mount points in a read-only folder.
  std::error_code reported_by_engine;
  order.files[inside / "init"] = "";
  for (const docker::Bind& bind : container.binds) {
    if (!sandbox::within(bind.at, inside) || order.files.contains(bind.at)) continue;
    std::filesystem::create_directories(on_host(bind.at), reported_by_engine);
  }
  for (const auto& [at, writable] : container.folders) {
    if (!sandbox::within(at, inside)) continue;
    std::filesystem::create_directories(on_host(at), reported_by_engine);
  }

  container.binds.push_back({on_host(inside), inside});
  std::size_t count = 0;
  for (const auto& [at, content] : order.files) {
    // An image chooses some of these paths, so none of them names a file on the host.
    const bool provided = Path{at}.parent_path() == inside;
    const Path file = provided ? on_host(at) : path_ / "files" / std::to_string(++count);
    if (auto written = write_public_file(file, content); !written) return failure(written.error());
    if (!provided) container.binds.push_back({file, at});
  }
  replace_volumes(container, image);

  container.image = image.id;
  container.labels.emplace(home_label, path_.parent_path().parent_path());
  auto& command = container.command;
  command = {inside / "init", "contain"};
  command.insert(command.end(), order.checks.begin(), order.checks.end());
  command.insert(command.end(), {"call", inside / Path{call_socket}.filename()});
  command.insert(command.end(), order.listeners.begin(), order.listeners.end());
  return std::move(container);
}

Result<os::Fd> Berth::listen() const {
  os::Fd listener{::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0)};
  const sockaddr_un address = sandbox::socket_in(folder_, call_socket);
  if (::bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::chmod(address.sun_path, 0666) != 0 || ::listen(listener.get(), 1) != 0) {
    return os::system_failure("listening in " + path_.string());
  }
  return listener;
}

void Berth::stop_listening() const {
  ::unlinkat(folder_.get(), call_socket, 0);
}

void Berth::clear() const {
  std::error_code left_for_a_sweep;
  std::filesystem::remove_all(path_, left_for_a_sweep);
}

}  // namespace tipstaff::keeper
