#include "tools/daemon/process.hpp"

#include <fcntl.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>

#include "adapters/os/fd.hpp"
#include "adapters/os/files.hpp"
#include "kernel/base/limits.hpp"

namespace tipstaff::daemon {

Result<void> harden_process() {
  // No core file holds its keys, and no process of the same user can attach to it.
  if (::prctl(PR_SET_DUMPABLE, 0) != 0) return os::system_failure("cannot forbid core dumps");

  rlimit descriptors{};
  if (::getrlimit(RLIMIT_NOFILE, &descriptors) == 0) {
    descriptors.rlim_cur = descriptors.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &descriptors);
  }

  ::signal(SIGPIPE, SIG_IGN);
  ::signal(SIGXFSZ, SIG_IGN);
  return {};
}

Result<void> start_diagnostics(const os::Home& home, bool detached) {
  constexpr std::size_t file_size = 4 * mebibyte;
  constexpr std::size_t older_files = 3;
  try {
    const auto logger = std::make_shared<spdlog::logger>(
        "tipstaffd", std::make_shared<spdlog::sinks::rotating_file_sink_mt>(
                         home.output().string(), file_size, older_files));
    if (!detached) logger->sinks().push_back(std::make_shared<spdlog::sinks::stderr_sink_mt>());

    logger->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc);
    logger->flush_on(spdlog::level::info);
    spdlog::set_default_logger(logger);
    return {};
  } catch (const spdlog::spdlog_ex& fault) {
    return failure(fault.what());
  }
}

void report_ready(const os::Home& home) {
  // What a library prints as it crashes belongs with the other diagnostics.
  const os::Fd output{::open(home.output().c_str(), O_WRONLY | O_APPEND | O_CLOEXEC)};
  ::dup2(output ? output.get() : STDOUT_FILENO, STDERR_FILENO);
}

}  // namespace tipstaff::daemon
