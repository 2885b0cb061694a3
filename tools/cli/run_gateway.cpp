#include "tools/cli/run_gateway.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include <csignal>

#include "adapters/os/files.hpp"

namespace tipstaff::cli {
namespace {

constexpr int gateway_line = 3;

}  // namespace

void greet_gateway(const api::Launched& launched) {
  ::fcntl(gateway_line, F_SETFD, FD_CLOEXEC);
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);

  // If the gateway has gone, so has the server's input.
  std::ignore = os::write_all(gateway_line, "the gateway", launched.session_token + "\n");
}

void outlast_gateway() {
  constexpr int patience_ms = 60'000;

  ::shutdown(gateway_line, SHUT_WR);
  pollfd hung_up{.fd = gateway_line, .events = POLLIN};
  ::poll(&hung_up, 1, patience_ms);
}

}  // namespace tipstaff::cli
