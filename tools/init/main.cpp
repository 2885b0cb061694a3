#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <string_view>

#include "tools/init/stages.hpp"

void tipstaff::init::die(const std::string& doing, int status) {
  std::fprintf(stderr, "%s: %s\n", doing.c_str(), std::strerror(errno));
  ::_exit(status);
}

int main(int argc, char** argv) {
  const std::span arguments{argv, static_cast<std::size_t>(argc)};
  const std::string_view stage = argc > 1 ? arguments[1] : "";
  if (stage == "enclose") tipstaff::init::enclose(arguments.subspan(2));
  if (stage == "freeze" && argc == 3) tipstaff::init::freeze(arguments[2]);
  if (stage == "unconfined" && argc > 2) tipstaff::init::stay_unconfined(arguments.subspan(2));
  if (stage == "contain" && ::getpid() == 1) tipstaff::init::contain(arguments.subspan(2));
  if (stage == "supervise" && ::getpid() == 1) {
    ::closefrom(tipstaff::sandbox::channel_descriptor + 1);
    tipstaff::init::supervise(
        {}, "If it is on the host, add its folder to `read` in the policy's [sandbox].");
  }

  std::fputs("tipstaff-init is started by Tipstaff itself. Use: tipstaff run -- COMMAND\n", stderr);
  return 2;
}
