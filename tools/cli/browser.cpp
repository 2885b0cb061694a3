// `tipstaff browser`: launches Chromium, and hands its pipe to the daemon, which guards it.
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>

#include <csignal>

#include "adapters/os/files.hpp"
#include "adapters/os/signals.hpp"
#include "adapters/rpc/socket.hpp"
#include "adapters/sandbox/process.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/render/json.hpp"
#include "kernel/text/printable.hpp"
#include "tools/cli/chromium.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/run_attachment.hpp"
#include "tools/cli/run_request.hpp"

namespace tipstaff::cli {
namespace {

constexpr std::size_t endpoint_key_bytes = 16;
constexpr std::size_t longest_last_words = 500;

struct BrowserOptions {
  RunOptions run;
  bool json = false;
};

/// One browser, from its launch to its end.
class BrowserRun {
 public:
  BrowserRun(const RunRequest& request, const rpc::Launched& launched, Notices& notices)
      : request_{request},
        facts_{launched.facts},
        exec_{launched.exec.value()},
        notices_{notices},
        attachment_{request.home, exec_, facts_, notices} {}

  Result<int> carry_out(bool json) {
    const auto verdict =
        facts_.verdict.outcome == Outcome::ask ? attachment_.await_verdict() : facts_.verdict;
    if (!verdict) return failure(verdict.error());
    if (verdict->outcome != Outcome::allow) return run_refused;

    const Result<Exit> ran = run(json);
    const Exit exit = ran ? *ran : Exit{Ending::refused, run_refused, ran.error()};
    // Recording it without the daemon would start another, and so undo `tipstaff stop`.
    if (exec_.connected()) std::ignore = attachment_.conclude(exit);
    if (!exit.detail.empty()) tell(fmt::format("tipstaff: {}\n", exit.detail));
    tell(notices_.summary(facts_.policy.path));
    return exit.status;
  }

 private:
  Result<Exit> run(bool json) {
    const sandbox::Path program = request_.launch.command.arguments.front();
    auto sandbox = open_chromium_sandbox(program, request_.home, facts_);
    if (!sandbox) return failure(sandbox.error());
    auto output = sandbox::memory_file("");
    if (!output) return failure(output.error());
    output_ = std::move(*output);

    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      return os::system_failure("making Chromium's pipe");
    }
    os::Fd ours{ends[0]};
    os::Fd theirs{ends[1]};

    // The browser gets the proxy alone: no names of its own, and no session to call.
    std::vector<int> listeners = sandbox->listeners();
    std::erase_if(listeners, [](int listener) {
      return rpc::port_of(os::Fd{::dup(listener)}) != sandbox::proxy_port;
    });
    const auto started = attachment_.begin(listeners, {}).and_then([&] {
      return sandbox->start(chromium_invocation(program, theirs.get(), output_.get()));
    });
    if (!started) return failure(started.error());
    theirs.reset();

    const auto version = greet_chromium(ours);
    if (!version) {
      return failure(
          fmt::format("{} did not start: {}{}", program.string(), version.error(), last_words()));
    }
    const os::Fd signals = os::catch_ending_signals();
    const auto url = hand_over(std::move(ours));
    if (!url) return failure(url.error());

    announce(*url, *version, json);
    return follow(*sandbox, signals);
  }

  /// Gives the endpoint's URL. From here on only the daemon can speak to Chromium.
  Result<std::string> hand_over(os::Fd pipe) {
    const auto listener = rpc::listen_loopback(0);
    if (!listener) return failure(listener.error());

    const std::string key = hex(os::random_bytes(endpoint_key_bytes));
    const auto guarded = exec_.guard_browser(pipe.get(), listener->get(), key);
    if (!guarded) return failure(guarded.error());
    return fmt::format("ws://127.0.0.1:{}/{}", rpc::port_of(*listener), key);
  }

  void announce(const std::string& url, const std::string& version, bool json) const {
    if (json) {
      fmt::print("{{\"cdp\":{},\"agent\":{},\"session\":{},\"version\":{}}}\n",
                 render::json_string(url), render::json_string(facts_.agent.text),
                 render::json_string(facts_.session.text), render::json_string(version));
    } else {
      tell(
          fmt::format("tipstaff: {} runs for the agent {}, until Ctrl-C\n"
                      "  Watch it, or take control: tipstaff console\n"
                      "  Connect Playwright or Puppeteer to:\n",
                      text::printable(version), facts_.agent.text));
      fmt::print("{}\n", url);
    }
    std::fflush(stdout);
  }

  Exit follow(sandbox::Sandbox& sandbox, const os::Fd& signals) {
    const std::array wake_on{sandbox.descriptor(), signals.get()};
    while (true) {
      const auto news = exec_.hear(wake_on);
      if (!news) return closed(exec_.connected() ? news.error().message : "the daemon has gone");
      for (const api::News& item : *news) {
        const auto* decision = std::get_if<api::Decision>(&item);
        if (decision == nullptr) return closed("the daemon has ended it");
        notices_.note(*decision);
      }

      if (is_readable(signals.get())) return {.ending = Ending::exited};
      if (!is_readable(sandbox.descriptor())) continue;
      std::optional<Exit> exit = sandbox.next_change();
      if (!exit) {
        sandbox.resume();
        continue;
      }
      if (exit->status != 0) {
        exit->detail =
            fmt::format("Chromium crashed, with status {}{}", exit->status, last_words());
      }
      return *exit;
    }
  }

  static Exit closed(std::string_view cause) {
    return {Ending::signalled, run_refused, fmt::format("the browser was closed: {}", cause)};
  }

  static bool is_readable(int descriptor) {
    pollfd readable{.fd = descriptor, .events = POLLIN};
    return ::poll(&readable, 1, 0) > 0;
  }

  /// The last line of its diagnostics, to end a message with.
  [[nodiscard]] std::string last_words() const {
    std::string said = sandbox::memory_content(output_);
    said.erase(said.find_last_not_of('\n') + 1);
    said.erase(0, said.rfind('\n') + 1);
    return said.empty() ? "" : ". It last said: " + text::printable(said, longest_last_words);
  }

  const RunRequest& request_;
  const api::Launched& facts_;
  rpc::Exec exec_;
  Notices& notices_;
  Attachment attachment_;
  os::Fd output_;
};

Result<int> browser_command(BrowserOptions options) {
  std::signal(SIGCHLD, SIG_DFL);
  const auto program = os::find_home().and_then(find_chromium);
  if (!program) return failure(program.error());

  options.run.command = {*program};
  auto request = read_run_request(options.run);
  if (!request) return failure(request.error());
  request->launch.command.workspace.clear();
  request->launch.bare = true;

  const auto launched = launch(*request);
  if (!launched) return failure(launched.error());
  Notices notices;
  notices.note({.action = request->launch.command, .verdict = launched->facts.verdict});
  if (!launched->exec) return run_refused;
  return BrowserRun{*request, *launched, notices}.carry_out(options.json);
}

}  // namespace

void add_browser_command(CLI::App& app) {
  auto options = std::make_shared<BrowserOptions>();
  CLI::App& command = *app.add_subcommand(
      "browser", "Run Chromium behind the gate, and print its guarded endpoint");
  command.add_option("--policy", options->run.policy, "The policy for this browser")
      ->type_name("FILE");
  command.add_option("--agent", options->run.agent, "Whose it is (default: this folder's agent)")
      ->type_name("NAME");
  command.add_flag("--json", options->json, "Print one line of JSON, with the endpoint as `cdp`");
  on_run(command, [options] { return browser_command(*options); }, run_refused);
}

}  // namespace tipstaff::cli
