#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/nsfs.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <string_view>

#include "adapters/sandbox/channel.hpp"
#include "tools/init/stages.hpp"

namespace tipstaff::init {
namespace {

using sandbox::namespaces_refused;

void write_setting(const char* path, const std::string& value) {
  const os::Fd file{::open(path, O_WRONLY | O_CLOEXEC)};
  if (!file || ::write(file.get(), value.data(), value.size()) < 0) die(path, namespaces_refused);
}

/// Inside, the caller is never user 0, so it loses every capability when it starts bubblewrap.
void enter_namespaces() {
  const std::string user = std::to_string(::geteuid());
  const std::string group = std::to_string(::getegid());
  if (::unshare(CLONE_NEWUSER | CLONE_NEWNET | CLONE_NEWNS) != 0)
    die("unshare", namespaces_refused);

  write_setting("/proc/self/setgroups", "deny");
  write_setting("/proc/self/uid_map", "1000 " + user + " 1");
  write_setting("/proc/self/gid_map", "1000 " + group + " 1");
}

void raise_loopback() {
  const os::Fd socket{::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
  ifreq request{};
  std::memcpy(request.ifr_name, "lo", sizeof "lo");
  request.ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING;
  if (::ioctl(socket.get(), SIOCSIFFLAGS, &request) != 0) die("loopback", namespaces_refused);

  // With no address but 127.0.0.1, getaddrinfo's AI_ADDRCONFIG holds that there is no IPv4.
  const sockaddr_in second{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK + 1)}};
  std::memcpy(request.ifr_name, "lo:1", sizeof "lo:1");
  std::memcpy(&request.ifr_addr, &second, sizeof second);
  if (::ioctl(socket.get(), SIOCSIFADDR, &request) != 0) die("adding a loopback address");
}

/// Mounts a file on itself, read-only. Unlike bubblewrap, it can do so with a symbolic link.
void pin(const char* path) {
  const os::Fd link{
      ::open_tree(AT_FDCWD, path, OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_SYMLINK_NOFOLLOW)};
  // With these already set, bubblewrap does not try to set them through the link.
  mount_attr flags{.attr_set = MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV};
  if (!link || ::mount_setattr(link.get(), "", AT_EMPTY_PATH, &flags, sizeof flags) != 0 ||
      ::move_mount(link.get(), "", AT_FDCWD, path, MOVE_MOUNT_F_EMPTY_PATH) != 0) {
    die(std::string{"protecting "} + path);
  }
}

/// Root owns the host's /dev/null and its like, and could change their modes from inside.
void freeze_devices() {
  mount_attr flags{.attr_set = MOUNT_ATTR_RDONLY};
  for (const char* path :
       {"/dev", "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}) {
    // EINVAL: it is no mount of its own, so /dev has covered it.
    if (::mount_setattr(AT_FDCWD, path, 0, &flags, sizeof flags) != 0 && errno != EINVAL) {
      die(std::string{"protecting "} + path);
    }
  }
}

}  // namespace

void hand_over_listener(int type, const std::string& endpoint) {
  const auto colon = endpoint.find(':');
  sockaddr_in address{.sin_family = AF_INET};
  address.sin_port = htons(static_cast<std::uint16_t>(std::stoi(endpoint.substr(colon + 1))));
  ::inet_pton(AF_INET, endpoint.substr(0, colon).c_str(), &address.sin_addr);

  const os::Fd socket{::socket(AF_INET, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
  const std::array descriptors{socket.get()};
  if (::bind(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 ||
      (type == SOCK_STREAM && ::listen(socket.get(), SOMAXCONN) != 0) ||
      !send_message(sandbox::channel_descriptor, sandbox::Say::listener, 0, descriptors)) {
    die("listening on " + endpoint);
  }
}

void freeze(const char* path) {
  constexpr int mount_namespace = 3;
  const os::Fd owner{::ioctl(mount_namespace, NS_GET_USERNS)};
  if (::setns(owner.get(), CLONE_NEWUSER) != 0 || ::setns(mount_namespace, CLONE_NEWNS) != 0) {
    die("entering the sandbox");
  }
  pin(path);
  ::_exit(0);
}

void enclose(std::span<char*> arguments) {
  const bool root = ::geteuid() == 0;
  enter_namespaces();
  raise_loopback();
  if (root) freeze_devices();

  while (arguments.size() >= 2) {
    const std::string_view step = arguments[0];
    if (step == "--") {
      ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
      ::execv(arguments[1], &arguments[1]);
      die(arguments[1]);
    }
    if (step == "tcp") hand_over_listener(SOCK_STREAM, arguments[1]);
    if (step == "udp") hand_over_listener(SOCK_DGRAM, arguments[1]);
    if (step == "pin") pin(arguments[1]);
    arguments = arguments.subspan(2);
  }
  errno = EINVAL;
  die("no program to start");
}

}  // namespace tipstaff::init
