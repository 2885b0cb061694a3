// `tipstaff screen`. It is a program of its own because it loads the scanners.
#include <fmt/core.h>
#include <unistd.h>

#include <CLI/CLI.hpp>

#include <csignal>
#include <map>

#include "adapters/os/files.hpp"
#include "adapters/screen/classifier.hpp"
#include "kernel/net/request.hpp"
#include "kernel/render/json.hpp"
#include "kernel/scan/injection.hpp"
#include "kernel/scan/sensitive.hpp"
#include "kernel/skill/screen.hpp"
#include "kernel/text/time.hpp"
#include "schemas/api.codec.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/own_session.hpp"
#include "tools/cli/usage.hpp"
#include "tools/screen/evaluation.hpp"

namespace tipstaff::screen {
namespace {

constexpr int status_blocked = 2;

struct Options {
  std::string file;
  std::string scanner = "injection";
  std::string url;
  std::string timeout = "30s";
  std::string source = "standard input";
  bool json = false;
};

const std::map<std::string, Detector>& scanners() {
  static const std::map<std::string, Detector> table{
      {"injection", [](const std::string& text) { return !scan::find_injections(text).empty(); }},
      {"secrets", [](const std::string& text) { return !scan::find_secrets(text).empty(); }},
      {"personal", [](const std::string& text) { return !scan::find_personal_data(text).empty(); }},
      {"skill",
       [](const std::string& text) {
         const skill::File main{.path = std::string{skill::main_file}, .content = text};
         return skill::screen({main}).verdict() != skill::Verdict::approve;
       }},
  };
  return table;
}

Result<Evaluation> evaluate_classifier(const std::vector<Sample>& samples, const Options& options) {
  const auto url = net::parse_url("POST", options.url);
  const auto timeout = text::parse_duration(options.timeout);
  if (!url || !timeout) return failure(url ? timeout.error() : url.error());

  std::signal(SIGPIPE, SIG_IGN);
  io::Loop loop;
  const auto classifier = http_classifier(loop, {.url = *url, .timeout = *timeout});
  return evaluate(samples, [&](const std::string& text) -> Result<bool> {
    gate::Opinion opinion;
    classifier->classify(std::make_shared<const std::string>(text), [&](gate::Opinion given) {
      opinion = std::move(given);
      loop.stop();
    });
    loop.run();
    if (!opinion.failure.empty()) return failure(opinion.failure);
    return opinion.injection;
  });
}

Result<int> run_eval(const Options& options) {
  const auto samples = os::read_file(options.file).and_then([&](const std::string& content) {
    return read_samples(options.file, content);
  });
  if (!samples) return failure(samples.error());

  const auto evaluation = options.url.empty() ? evaluate(*samples, scanners().at(options.scanner))
                                              : evaluate_classifier(*samples, options);
  if (!evaluation) return failure(evaluation.error());
  fmt::print("{}", options.json ? as_json(*evaluation) : as_text(*evaluation));
  return 0;
}

/// Passes standard input through `pass`, which is a call on the session.
template <class Wire, class Pass>
Result<int> run_filter(const Options& options, Pass pass) {
  const auto login = rpc::log_in();
  if (!login) return failure(login.error());

  return cli::in_own_session(*login, [&](rpc::Session& session) -> Result<int> {
    const auto text = os::read_all(STDIN_FILENO, "the text", Limits{}.tool_arguments);
    if (!text) return failure(text.error());
    const auto passed = pass(session, *text);
    if (!passed) return failure(passed.error());

    const std::string shown =
        options.json ? render::json_as<Wire>(*passed, wire::write) : passed->text;
    fmt::print("{}{}", shown, shown.ends_with('\n') ? "" : "\n");
    if (!options.json && !shown.starts_with(passed->notice)) {
      fmt::print(stderr, "{}\n", passed->notice);
    }
    return passed->scan.result == ScanResult::block ? status_blocked : 0;
  });
}

void add_commands(CLI::App& app, Options& options) {
  CLI::App& inbound = *app.add_subcommand("inbound", "As an agent: filter what a model is to read");
  inbound.add_option("--source", options.source, "Where the text is from");
  cli::on_run(inbound, [&options] {
    return run_filter<wire::api::Content>(options, [&](rpc::Session& session, const auto& text) {
      return session.report(options.source, text);
    });
  });

  CLI::App& outbound = *app.add_subcommand("outbound", "As an agent: filter a model's reply");
  cli::on_run(outbound, [&options] {
    return run_filter<wire::api::Screened>(
        options, [](rpc::Session& session, const auto& text) { return session.screen(text); });
  });

  std::vector<std::string> names;
  for (const auto& [name, detector] : scanners()) {
    names.push_back(name);
  }
  CLI::App& eval = *app.add_subcommand("eval", "Measure catches and false alarms, with no daemon");
  eval.add_option("FILE", options.file, R"(JSON Lines with "text" and "label")")->required();
  CLI::Option* url = eval.add_option("--url", options.url, "Measure the classifier at this URL");
  eval.add_option("--timeout", options.timeout, "For each of its answers")->needs(url);
  eval.add_option("--scanner", options.scanner, "Measure this scanner; by default, injection")
      ->check(CLI::IsMember(names))
      ->excludes(url);
  cli::on_run(eval, [&options] { return run_eval(options); });

  for (CLI::App* command : {&inbound, &outbound, &eval}) {
    command->add_flag("--json", options.json, "Print JSON");
  }
}

}  // namespace
}  // namespace tipstaff::screen

int main(int argc, char** argv) {
  CLI::App app{"Scans what a model reads and writes, and measures the scanners.",
               "tipstaff screen"};
  app.require_subcommand(1);
  tipstaff::cli::explain_usage(app);

  tipstaff::screen::Options options;
  tipstaff::screen::add_commands(app, options);
  return tipstaff::cli::run_command_line(app, argc, argv);
}
