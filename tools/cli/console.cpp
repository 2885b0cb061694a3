// console: the way into the browser.
#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <memory>

#include "adapters/os/files.hpp"
#include "kernel/render/json.hpp"
#include "kernel/text/time.hpp"
#include "tools/cli/access.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"

namespace tipstaff::cli {
namespace {

struct ConsoleFlags {
  bool json = false;
  bool no_open = false;
};

bool has_desktop() {
  const auto is_set = [](const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr && *value != '\0';
  };
  return is_set("DISPLAY") || is_set("WAYLAND_DISPLAY");
}

/// What the browser is started with, which every user can read in the process list. So the link
/// goes into a private file; or nowhere, where a passphrase means that no file may be enough.
Result<std::string> browser_argument(const api::ConsoleLink& link) {
  if (link.passphrase) return link.url.substr(0, link.url.find('#'));

  const auto home = os::find_home();
  if (!home) return failure(home.error());

  const std::filesystem::path page = home->root / "console.html";
  const std::string forward = fmt::format(
      "<!doctype html>\n<title>Tipstaff</title>\n"
      "<meta http-equiv=\"refresh\" content=\"0;url={}\">\n",
      link.url);
  return os::write_private_file(page, forward).map([&] { return page.string(); });
}

/// In a session of its own, so that a browser which it starts outlives this terminal.
Result<void> start_opener(std::string argument) {
  posix_spawn_file_actions_t streams;
  ::posix_spawn_file_actions_init(&streams);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    ::posix_spawn_file_actions_addopen(&streams, stream, "/dev/null", O_RDWR, 0);
  }
  ::posix_spawn_file_actions_addclosefrom_np(&streams, STDERR_FILENO + 1);

  sigset_t none;
  sigset_t all;
  ::sigemptyset(&none);
  ::sigfillset(&all);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &none);
  ::posix_spawnattr_setsigdefault(&attributes, &all);
  ::posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  std::string program = "xdg-open";
  const std::array<char*, 3> words{program.data(), argument.data(), nullptr};
  const int error =
      ::posix_spawnp(nullptr, program.c_str(), &streams, &attributes, words.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&streams);

  if (error == 0) return {};
  errno = error;
  return os::system_failure("cannot start xdg-open");
}

Result<int> run_console(const ConsoleFlags& flags) {
  auto person = as_person();
  if (!person) return failure(person.error());
  const auto link = person->console_link();
  if (!link) return failure(link.error());

  if (flags.json) {
    const std::string expires = text::format_instant(link->expires);
    fmt::print("{}\n", json_with({{"url", render::json_string(link->url)},
                                  {"expires", render::json_string(expires)}}));
    return 0;
  }

  fmt::print("{}\n", link->url);
  std::fflush(stdout);
  fmt::print(stderr, "This link logs in once, within {}.\n", time_until(link->expires));
  if (flags.no_open || !has_desktop()) return 0;

  const auto opened = browser_argument(*link).and_then(start_opener);
  fmt::print(stderr, "{}\n", opened ? "Opening the console in your browser." : opened.error());
  return 0;
}

}  // namespace

void add_console_command(CLI::App& app) {
  const auto flags = std::make_shared<ConsoleFlags>();
  CLI::App& console = *app.add_subcommand("console", "Answer questions and watch in a browser");
  console.add_flag("--no-open", flags->no_open, "Only print the login link");
  console.add_flag("--json", flags->json, "Print JSON, and open nothing");
  on_run(console, [flags] { return run_console(*flags); });
}

}  // namespace tipstaff::cli
