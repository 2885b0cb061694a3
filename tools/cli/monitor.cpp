// log, archive, status and stop.
#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <thread>

#include "adapters/rpc/daemon_process.hpp"
#include "kernel/render/json.hpp"
#include "kernel/render/record.hpp"
#include "kernel/text/time.hpp"
#include "schemas/api.codec.hpp"
#include "tools/cli/access.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/policy_history.hpp"

namespace tipstaff::cli {
namespace {

struct LogOptions {
  bool follow = false;
  bool json = false;
  std::optional<std::uint64_t> last;
};

Result<int> print_log(const LogOptions& options) {
  auto auditor = as_auditor();
  if (!auditor) return failure(auditor.error());
  const auto status = auditor->status();
  if (!status) return failure(status.error());

  const std::uint64_t end = status->records;
  std::uint64_t next = end - std::min(options.last.value_or(end), end) + 1;
  while (options.follow || next <= end) {
    const auto records = auditor->read(next, options.follow);
    if (!records && options.follow && !auditor->connected()) {
      auditor = rejoin().and_then(&rpc::Login::auditor).map_error(message_of);
      if (!auditor) return failure(auditor.error());
      continue;
    }
    if (!records) {
      const auto now = auditor->status();
      if (!now || next > now->archived) return failure(records.error());
      next = skip_archived(*now, next);
      continue;
    }
    if (records->empty() && !options.follow) break;

    std::string lines;
    for (const Record& record : *records) {
      lines += (options.json ? render::json(record) : render::line(record)) + "\n";
    }
    next += records->size();

    // A reader such as `head` may have seen enough.
    if (std::fputs(lines.c_str(), stdout) == EOF || std::fflush(stdout) == EOF) {
      return errno == EPIPE ? Result<int>{0} : failure("cannot write the output");
    }
  }
  return 0;
}

struct ArchiveOptions {
  std::optional<std::string> older_than;
  bool json = false;
};

Result<int> archive_log(const ArchiveOptions& options) {
  const auto age = options.older_than ? text::parse_age(*options.older_than) : Duration{};
  if (!age) return failure("--older-than: " + age.error());
  auto person = as_person();
  if (!person) return failure(person.error());
  const auto archived = person->archive(*age);
  if (!archived) return failure(archived.error());

  if (options.json) {
    fmt::print("{}\n", render::json_as<wire::api::Archived>(*archived, wire::write));
  } else if (archived->records == 0) {
    fmt::print("There is nothing to archive.\n");
  } else {
    fmt::print("Archived {} in {}. The log now begins at record {}.\n",
               counted(archived->records, "record"), archived->folder, archived->last + 1);
  }
  return 0;
}

void print_status(const os::Home& home, const api::Status& status) {
  const auto row = [](std::string_view label, const std::string& value) {
    fmt::print("{:<11}{}\n", label, value);
  };
  row("daemon", fmt::format("running for {} as pid {}, version {}", time_since(status.started),
                            status.pid, status.version));
  row("home", home.root.string());
  row("api", fmt::format("127.0.0.1:{} and {}", status.api_port, home.socket().string()));
  row("proxy",
      fmt::format("127.0.0.1:{}, with the CA in {}", status.proxy_port, home.authority().string()));
  row("console", fmt::format("http://127.0.0.1:{}", status.console_port));
  if (status.http_port != 0) row("http", fmt::format("http://127.0.0.1:{}", status.http_port));
  row("login", status.passphrase ? "by passphrase" : "by the Person key");
  row("log", counted(status.records, "record"));
  if (status.archived > 0) {
    row("archive", fmt::format("the first {} of them, in {}", status.archived, status.archive));
  }
  if (status.archive_trouble) row("archiving", styled(Style::red, *status.archive_trouble));
  if (status.outage) return row("refusing", styled(Style::red, *status.outage));

  row("agents", fmt::format("{}, with {} and {}", status.agents,
                            counted(status.sessions, "session"), counted(status.execs, "command")));
  row("questions", status.questions == 0
                       ? "none"
                       : fmt::format("{} waiting: see `tipstaff approvals`", status.questions));
}

/// A daemon that stops cleanly removes its socket, and one that is killed cannot.
bool was_stopped(const os::Home& home) {
  std::error_code error;
  return !rpc::daemon_pid(home) && std::filesystem::exists(home.lock(), error) &&
         !std::filesystem::exists(home.socket(), error);
}

Result<int> report_status(bool json) {
  const auto home = os::find_home();
  if (!home) return failure(home.error());
  const std::string place = render::json_string(home->root.string());

  if (was_stopped(*home)) {
    fmt::print("{}\n", json ? json_with({{"running", "false"}, {"home", place}, {"pid", "null"}})
                            : "The daemon is stopped. It starts when a command needs it.");
    return 0;
  }

  auto auditor = as_auditor();
  if (!auditor) return failure(auditor.error());
  const auto status = auditor->status();
  if (!status) return failure(status.error());

  if (json) {
    fmt::print("{}\n", json_with({{"running", "true"}, {"home", place}},
                                 render::json_as<wire::api::Status>(*status, wire::write)));
  } else {
    print_status(*home, *status);
  }
  return status->outage ? 1 : 0;
}

Result<int> stop_daemon() {
  const auto home = os::find_home();
  if (!home) return failure(home.error());
  const auto pid = rpc::daemon_pid(*home);
  if (!pid) {
    fmt::print("The daemon is not running.\n");
    return 0;
  }

  auto person = rpc::log_in(*home, {.start_daemon = false}).and_then(&rpc::Login::person);
  const auto status = person.and_then([](rpc::Person& one) { return one.auditor().status(); });
  const auto asked = person.and_then([](rpc::Person& one) { return one.stop(); });
  if (!asked && rpc::daemon_pid(*home) == pid) return failure(asked.error());

  const auto give_up = std::chrono::steady_clock::now() + std::chrono::minutes{1};
  while (rpc::daemon_pid(*home) == pid) {
    if (std::chrono::steady_clock::now() > give_up) {
      return failure(fmt::format("pid {} has not stopped: see {}", *pid, home->output().string()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{5});
  }

  fmt::print("Stopped the daemon (pid {}).\n", *pid);
  if (status && status->execs > 0) {
    fmt::print("{} still running will start it again.\n", counted(status->execs, "command"));
  }
  return 0;
}

}  // namespace

void add_monitor_commands(CLI::App& app) {
  const auto options = std::make_shared<LogOptions>();
  CLI::App& log = *app.add_subcommand("log", "Print what has been recorded");
  log.add_flag("-f,--follow", options->follow, "Keep printing records as they come");
  log.add_option("-n,--last", options->last, "Start with only the last N records")
      ->type_name("N")
      ->check([](const std::string& word) {
        const bool digits = !word.empty() && word.find_first_not_of("0123456789") == word.npos;
        return digits ? "" : "give a number of records";
      });
  log.add_flag("--json", options->json, "Print JSON Lines");
  on_run(log, [options] { return print_log(*options); });

  const auto archiving = std::make_shared<ArchiveOptions>();
  CLI::App& archive = *app.add_subcommand("archive", "Move the log's records into its archive now");
  archive.add_option("--older-than", archiving->older_than, "Only those of this age, such as 30d")
      ->type_name("AGE");
  archive.add_flag("--json", archiving->json, "Print JSON");
  on_run(archive, [archiving] { return archive_log(*archiving); });

  const auto json = std::make_shared<bool>(false);
  CLI::App& status = *app.add_subcommand("status", "Say how the daemon is");
  status.add_flag("--json", *json, "Print JSON");
  on_run(status, [json] { return report_status(*json); });

  on_run(*app.add_subcommand("stop", "Stop the daemon"), stop_daemon);
}

}  // namespace tipstaff::cli
