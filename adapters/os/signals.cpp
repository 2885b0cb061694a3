#include "adapters/os/signals.hpp"

#include <sys/signalfd.h>

#include <csignal>
#include <initializer_list>

namespace tipstaff::os {

Fd catch_ending_signals() {
  sigset_t ending;
  ::sigemptyset(&ending);
  for (const int number : {SIGHUP, SIGINT, SIGTERM}) {
    ::sigaddset(&ending, number);
  }
  ::pthread_sigmask(SIG_BLOCK, &ending, nullptr);
  return Fd{::signalfd(-1, &ending, SFD_CLOEXEC)};
}

}  // namespace tipstaff::os
