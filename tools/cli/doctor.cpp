// What this host can enforce. It starts no daemon, and changes nothing.
#include <fmt/format.h>
#include <openssl/x509.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <memory>

#include "adapters/rpc/client.hpp"
#include "adapters/rpc/daemon_process.hpp"
#include "adapters/sandbox/bubblewrap.hpp"
#include "adapters/sandbox/control_group.hpp"
#include "adapters/sandbox/docker.hpp"
#include "adapters/sandbox/environment.hpp"
#include "kernel/base/limits.hpp"
#include "kernel/render/json.hpp"
#include "kernel/text/printable.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"
#include "tools/daemon/settings.hpp"

namespace tipstaff::cli {
namespace {

enum class Health : std::uint8_t { ok, warning, problem };

struct Finding {
  std::string_view check;
  Health health = Health::ok;
  std::string detail;
  std::string fix;
};

constexpr std::uintmax_t low_disk_space = 256 * mebibyte;

std::string shown(const std::filesystem::path& path) {
  return text::printable(path.string());
}

bool is_open_to_others(const std::filesystem::path& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 && (status.st_mode & 0077U) != 0;
}

Finding check_sandbox() {
  const auto probe = sandbox::probe_bubblewrap();
  if (probe) {
    return {
        "sandbox", Health::ok,
        "a trial sandbox started, with its own users, files, processes and network, and seccomp"};
  }

  // The probe gives the cause on its first line, and the fix below.
  const std::string& said = probe.error();
  const std::size_t end = std::min(said.find('\n'), said.size());
  return {"sandbox", Health::problem, said.substr(0, end),
          said.substr(std::min(end + 1, said.size()))};
}

Finding check_limits() {
  const auto limited = sandbox::probe_limits();
  if (limited) return {"limits", Health::ok, "bubblewrap sandboxes are limited in " + *limited};

  const std::string cause = limited.error().substr(0, limited.error().find('\n'));
  if (sandbox::ControlGroup::is_demanded()) {
    return {"limits", Health::problem, "$TIPSTAFF_CGROUP cannot be used: " + cause,
            "Name a control group that you own, or unset it."};
  }
  return {"limits", Health::warning,
          "bubblewrap sandboxes have no memory, CPU or process limits: " + cause,
          "Start Tipstaff with `systemd-run --user --scope -p Delegate=yes`, or set\n"
          "TIPSTAFF_CGROUP to a control group that you own, or use --sandbox docker."};
}

/// Only an image needs an engine, so the lack of one is never a problem.
Finding check_docker(const os::Home& home) {
  const auto settings = daemon::load_settings(home).value_or(daemon::Settings{});
  const auto socket =
      sandbox::engine_socket({.socket = settings.docker.socket}, sandbox::host_environment());
  constexpr const char* who_needs_it = "Only --image needs it.";
  if (!socket) return {"docker", Health::warning, socket.error(), who_needs_it};

  std::error_code error;
  if (!std::filesystem::exists(*socket, error) && !error) {
    return {"docker", Health::ok, "no engine at " + shown(*socket) + "; only --image needs one"};
  }
  const auto version = sandbox::probe_engine(*socket);
  if (!version) return {"docker", Health::warning, version.error(), who_needs_it};
  return {"docker", Health::ok,
          fmt::format("the engine at {} speaks API {}.\n"
                      "An agent that runs as you outside a sandbox could use it too",
                      shown(*socket), *version)};
}

Finding check_user() {
  if (::geteuid() != 0) return {"user", Health::ok, "commands run as you, without root's rights"};
  return {"user", Health::warning,
          "you are root, so a sandbox can read root's files in the folders that it is shown",
          "Run agents as an ordinary user."};
}

Finding check_home(const os::Home& home) {
  std::error_code error;
  std::filesystem::path existing = home.root;
  while (!std::filesystem::exists(existing, error) && existing.has_relative_path()) {
    existing = existing.parent_path();
  }

  if (!std::filesystem::is_directory(existing, error) ||
      ::access(existing.c_str(), W_OK | X_OK) != 0) {
    return {"home", Health::problem, shown(existing) + " is not a folder that you can write to",
            "Set TIPSTAFF_HOME to a folder of your own."};
  }
  if (std::filesystem::space(existing, error).available < low_disk_space) {
    return {"home", Health::warning, shown(existing) + " has less than 256 MiB free",
            "Free some space: when the log cannot be written, everything is refused."};
  }
  if (is_open_to_others(home.root)) {
    return {"home", Health::warning, shown(home.root) + " is open to other users",
            "chmod 700 " + shown(home.root)};
  }
  return {"home", Health::ok, shown(home.root)};
}

Finding check_settings(const os::Home& home) {
  const auto settings = daemon::load_settings(home);
  if (!settings) {
    return {"settings", Health::problem, settings.error(),
            "The daemon will not start until that is corrected."};
  }
  return {"settings", Health::ok,
          settings->strict_durability
              ? "strict durability: every record is synced before it takes effect"
              : "normal durability: a power cut can lose the last 100 ms of traffic records"};
}

bool has_passphrase(const os::Home& home) {
  std::error_code error;
  return std::filesystem::exists(home.passphrase(), error);
}

/// An account that nobody logs in to, as the systemd unit's is.
bool is_service_account() {
  constexpr uid_t first_person = 1000;
  return ::geteuid() != 0 && ::geteuid() < first_person;
}

Finding check_person_key(const os::Home& home) {
  if (has_passphrase(home)) {
    return {"person-key", Health::ok,
            "passphrase mode: no file gives consent to whoever reads it.\n"
            "An agent that runs as you outside a sandbox could still replace the daemon's files"};
  }
  if (is_open_to_others(home.person_key())) {
    return {"person-key", Health::problem, shown(home.person_key()) + " is open to other users",
            "Run `tipstaff stop` and remove the file; a new key is made at the next start."};
  }
  if (is_service_account()) {
    return {"person-key", Health::ok,
            "system install: the key belongs to the daemon's own user.\n"
            "Only root, or an agent that runs as this user outside a sandbox, could read it"};
  }
  return {"person-key", Health::ok,
          "file mode: consent needs a key that no sandbox and no other user can read.\n"
          "An agent that runs as you outside a sandbox could read it, and approve its own actions"};
}

Finding check_daemon(const os::Home& home) {
  if (!rpc::daemon_pid(home)) {
    const std::filesystem::path program = os::program_folder() / "tipstaffd";
    if (::access(program.c_str(), X_OK) == 0) {
      return {"daemon", Health::ok, "not running; it starts when a command needs it"};
    }
    return {"daemon", Health::problem, shown(program) + " is missing",
            "Keep all of Tipstaff's programs in one folder."};
  }

  if (has_passphrase(home)) {
    return {"daemon", Health::ok,
            "running; `tipstaff status` asks for the passphrase and says more"};
  }

  const auto status = rpc::log_in(home, {.start_daemon = false})
                          .and_then(&rpc::Login::auditor)
                          .and_then([](rpc::Auditor auditor) { return auditor.status(); });
  const std::string see_output = "See " + shown(home.output());
  if (!status) return {"daemon", Health::warning, status.error().message, see_output};
  if (status->outage) {
    return {"daemon", Health::problem, "it refuses everything: " + *status->outage, see_output};
  }
  if (status->archive_trouble) {
    return {"daemon", Health::problem, "archiving is in trouble: " + *status->archive_trouble,
            "Mend that or change [retention] in the settings, then run `tipstaff archive`."};
  }
  if (status->version != TIPSTAFF_VERSION) {
    return {
        "daemon", Health::warning,
        fmt::format("it is version {}, and this program is {}", status->version, TIPSTAFF_VERSION),
        "Run `tipstaff stop`; the next command starts the new one."};
  }
  return {"daemon", Health::ok, fmt::format("running as pid {}", status->pid)};
}

Finding check_roots() {
  const char* named = std::getenv(X509_get_default_cert_file_env());
  const std::filesystem::path bundle = named != nullptr ? named : X509_get_default_cert_file();

  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(bundle, error);
  if (!error && size > 0)
    return {"roots", Health::ok, "origins are verified against " + shown(bundle)};
  return {"roots", Health::warning,
          shown(bundle) + " has no certificates, so public origins may not verify",
          named != nullptr ? "Correct or unset SSL_CERT_FILE."
                           : "Install the package ca-certificates."};
}

std::string_view name_of(Health health) {
  constexpr std::array<std::string_view, 3> names{"ok", "warning", "problem"};
  return names.at(static_cast<std::size_t>(health));
}

void print_finding(const Finding& finding) {
  constexpr std::array styles{Style::green, Style::yellow, Style::red};
  const std::string margin(21, ' ');
  const std::string body =
      indented(finding.fix.empty() ? finding.detail : finding.detail + "\n" + finding.fix, margin);

  fmt::print("{}{:<12}{}",
             styled(styles.at(static_cast<std::size_t>(finding.health)),
                    fmt::format("{:<9}", name_of(finding.health))),
             finding.check, body.substr(margin.size()));
}

std::string finding_json(const Finding& finding) {
  return json_with({{"name", render::json_string(finding.check)},
                    {"status", render::json_string(name_of(finding.health))},
                    {"detail", render::json_string(finding.detail)},
                    {"fix", finding.fix.empty() ? "null" : render::json_string(finding.fix)}});
}

Result<int> examine_host(bool json) {
  const auto home = os::find_home();
  if (!home) return failure(home.error());

  const std::array findings{check_sandbox(),       check_limits(),          check_docker(*home),
                            check_user(),          check_person_key(*home), check_home(*home),
                            check_settings(*home), check_daemon(*home),     check_roots()};
  const bool healthy = std::ranges::count(findings, Health::problem, &Finding::health) == 0;

  if (json) {
    std::vector<std::string> checks(findings.size());
    std::ranges::transform(findings, checks.begin(), finding_json);
    fmt::print("{}\n",
               json_with({{"ok", healthy ? "true" : "false"},
                          {"personKey", has_passphrase(*home) ? R"("passphrase")" : R"("file")"},
                          {"checks", fmt::format("[{}]", fmt::join(checks, ","))}}));
  } else {
    std::ranges::for_each(findings, print_finding);
  }
  return healthy ? 0 : 1;
}

}  // namespace

void add_doctor(CLI::App& app) {
  const auto json = std::make_shared<bool>(false);
  CLI::App& command =
      *app.add_subcommand("doctor", "Say what this host can enforce, and what to fix");
  command.add_flag("--json", *json, "Print JSON");
  on_run(command, [json] { return examine_host(*json); });
}

}  // namespace tipstaff::cli
