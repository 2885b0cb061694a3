#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>

#include "adapters/os/files.hpp"
#include "adapters/rpc/daemon_process.hpp"
#include "tools/cli/usage.hpp"
#include "tools/daemon/daemon.hpp"
#include "tools/daemon/process.hpp"

namespace tipstaff::daemon {
namespace {

Result<void> serve_home(const os::Home& home, bool detached) {
  auto settings = load_settings(home);
  if (!settings) return failure(settings.error());

  Daemon daemon{home, std::move(*settings)};
  if (auto started = daemon.start(); !started) return started;

  if (detached) report_ready(home);
  daemon.run();
  return {};
}

Result<void> become_daemon_of(const os::Home& home, bool detached) {
  const auto lock =
      harden_process().and_then([&] { return os::make_private_folder(home.root); }).and_then([&] {
        return rpc::lock_home(home);
      });
  if (!lock) return failure(lock.error());
  if (auto started = start_diagnostics(home, detached); !started) return started;

  auto served = serve_home(home, detached);
  if (served) spdlog::info("stopped");
  if (!served && detached) spdlog::error("cannot start: {}", served.error());
  return served;
}

int run_program(int argc, char** argv) {
  CLI::App app{"Tipstaff's daemon. `tipstaff` starts it when it is needed.", "tipstaffd"};
  cli::explain_usage(app);

  std::string folder;
  bool detached = false;
  app.add_option("--home", folder, "The folder for its state, instead of $TIPSTAFF_HOME");
  app.add_flag("--detached", detached, "Let go of the standard error once it is ready");

  app.callback([&] {
    const Result<os::Home> home =
        folder.empty() ? os::find_home() : os::Home{std::filesystem::absolute(folder)};
    const auto ran =
        home.and_then([&](const auto& one) { return become_daemon_of(one, detached); });
    if (ran) return;
    fmt::print(stderr, "tipstaffd: {}\n", ran.error());
    throw CLI::RuntimeError{1};
  });
  return cli::run_command_line(app, argc, argv);
}

}  // namespace
}  // namespace tipstaff::daemon

int main(int argc, char** argv) {
  try {
    return tipstaff::daemon::run_program(argc, argv);
  } catch (const std::exception& fault) {
    std::fprintf(stderr, "tipstaffd: %s\n", fault.what());
    return 1;
  }
}
