#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <cerrno>
#include <string_view>

#include "adapters/sandbox/channel.hpp"
#include "tools/init/stages.hpp"

namespace tipstaff::init {
namespace {

/// Makes the keeper's socket the channel.
void call_keeper(std::string_view path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);

  ::closefrom(sandbox::channel_descriptor);
  if (::socket(AF_UNIX, SOCK_SEQPACKET, 0) != sandbox::channel_descriptor ||
      ::connect(sandbox::channel_descriptor, reinterpret_cast<sockaddr*>(&address),
                sizeof address) != 0) {
    die("reaching the launcher");
  }
}

/// `identity` begins with the device and the inode that the launcher saw.
void check_mount(const char* path, std::string_view identity) {
  struct stat status{};
  if (::stat(path, &status) != 0) die(std::string{"checking "} + path);
  if (identity.starts_with(std::to_string(status.st_dev) + ":" + std::to_string(status.st_ino) +
                           ":")) {
    return;
  }
  errno = ESTALE;
  die(std::string{path} + " is not what was to be shared");
}

os::Fd open_counter(const char* version_2, const char* version_1) {
  os::Fd counter{::open(version_2, O_RDONLY | O_CLOEXEC)};
  if (!counter) counter.reset(::open(version_1, O_RDONLY | O_CLOEXEC));
  return counter;
}

}  // namespace

void contain(std::span<char*> arguments) {
  // Until it has called, the keeper takes its end for a failure, and reports what it printed.
  while (arguments.size() >= 3 && std::string_view{arguments[0]} == "same") {
    check_mount(arguments[1], arguments[2]);
    arguments = arguments.subspan(3);
  }
  for (; arguments.size() >= 2; arguments = arguments.subspan(2)) {
    const std::string_view step = arguments[0];
    if (step == "call") call_keeper(arguments[1]);
    if (step == "tcp") hand_over_listener(SOCK_STREAM, arguments[1]);
    if (step == "udp") hand_over_listener(SOCK_DGRAM, arguments[1]);
  }
  supervise(
      LimitWatch{
          open_counter("/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control"),
          open_counter("/sys/fs/cgroup/pids.events", "/sys/fs/cgroup/pids/pids.events")},
      "A container has the image's programs, not the host's. Name an image that has it.");
}

void stay_unconfined(std::span<char*> endpoints) {
  if (::prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) die("adopting the command's orphans");
  for (const char* endpoint : endpoints) {
    hand_over_listener(SOCK_STREAM, endpoint);
  }
  supervise({}, "Check its name, and $PATH.");
}

}  // namespace tipstaff::init
