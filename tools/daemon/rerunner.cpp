#include "tools/daemon/rerunner.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/mman.h>

#include <algorithm>
#include <tuple>

#include "actors/capabilities/relaunch.hpp"
#include "adapters/os/fd.hpp"
#include "adapters/os/files.hpp"
#include "kernel/text/explain.hpp"
#include "schemas/api_message.hpp"

namespace tipstaff::daemon {
namespace {

constexpr Duration retry_pause = std::chrono::seconds{5};
constexpr int status_never_started = 125;

/// A re-run falls due with an approval, or with the end of the run that parked it.
bool may_make_due(const Event& event) {
  const auto* of_gate = std::get_if<gate::Event>(&event);
  return std::get_if<gate::ParkingEvent>(of_gate) != nullptr ||
         std::get_if<gate::SessionClosed>(std::get_if<gate::SessionEvent>(of_gate)) != nullptr;
}

bool may_pass(const Refusal& refusal) {
  return refusal.code == RefusalCode::unavailable || refusal.code == RefusalCode::over_limit ||
         refusal.code == RefusalCode::conflict;
}

/// It holds the exec's token, which must show in neither the arguments nor the environment.
Result<os::Fd> briefing_file(const api::Rerun& rerun) {
  os::Fd file{::memfd_create("rerun", MFD_CLOEXEC)};
  if (!file) return os::system_failure("cannot brief the launcher");

  const auto written =
      os::write_all(file.get(), "the briefing", wire::encode<wire::api::Rerun>(rerun));
  if (!written) return failure(written.error());
  ::lseek(file.get(), 0, SEEK_SET);
  return file;
}

Result<os::Fd> output_file(const os::Home& home, const ApprovalId& approval) {
  const std::filesystem::path path = home.rerun_output(approval.text);
  if (auto made = os::make_private_folder(path.parent_path()); !made) return failure(made.error());

  os::Fd file{::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600)};
  if (!file) return os::system_failure("cannot open " + path.string());
  return file;
}

// The launcher runs outside the sandbox, so nothing that the caller chose may shape it.
std::vector<std::string> launcher_environment(const os::Home& home) {
  std::vector<std::string> variables = os::own_environment();
  std::erase_if(variables, [](const std::string& one) { return one.starts_with("TIPSTAFF_"); });
  variables.push_back("TIPSTAFF_HOME=" + home.root.string());
  return variables;
}

}  // namespace

Rerunner::Rerunner(capabilities::Services& services, Children& children, os::Home home,
                   NotDone not_done)
    : services_{services},
      children_{children},
      home_{std::move(home)},
      not_done_{std::move(not_done)} {
  following_ = services.runtime.follow([this](const Record& record) {
    if (std::ranges::any_of(record.result.events, may_make_due)) look_in({});
  });
  look_in({});
}

void Rerunner::look_in(Duration delay) {
  actors::Loop& loop = services_.runtime.loop();
  timer_ = loop.at(loop.now() + delay, [this] { look(); });
}

void Rerunner::look() {
  if (services_.runtime.outage()) return look_in(retry_pause);

  std::vector<Due> all;
  for (const auto& [stream, gate] : services_.runtime.world().gates) {
    for (const gate::Resume* resume : gate::due_reruns(gate)) {
      all.push_back({stream.agent, resume->approval, resume->question,
                     resume->origin.relaunch.value_or(gate::Relaunch{})});
    }
  }
  for (const Due& due : all) {
    if (launching_.insert(due.approval).second) launch(due);
  }
}

void Rerunner::launch(const Due& due) {
  const auto request = capabilities::recall_relaunch(services_.runtime.log(), due.relaunch);
  if (!request) return give_up(due, request.error());

  const auto then = [this, due,
                     request = *request](const Answer<capabilities::Launched>& launched) {
    if (!launched && !may_pass(launched.error())) return give_up(due, launched.error().message);

    launching_.erase(due.approval);
    if (!launched) return look_in(retry_pause);
    if (launched->exec) return hand_over(due, request, *launched);
    report_not_done(due, text::explain(launched->facts.verdict).why);
  };
  capabilities::launch_exec(capabilities::Bearer{services_},
                            {.agent = due.agent, .by = Principal::person, .resumes = due.approval},
                            *request, then);
}

void Rerunner::report_not_done(const Due& due, const std::string& cause) {
  spdlog::error("rerun {}: not done: {}", due.approval.text, cause);
  std::ignore = output_file(home_, due.approval).and_then([&](const os::Fd& output) {
    return os::write_all(output.get(), "the output", "tipstaff: not done: " + cause + "\n");
  });
  not_done_(due.agent, due.question);
}

void Rerunner::give_up(const Due& due, const std::string& cause) {
  report_not_done(due, cause);
  services_.runtime.submit(gate_stream(due.agent), gate::Input{gate::Acknowledge{due.approval}},
                           [this, due](const Reply&) { launching_.erase(due.approval); });
}

void Rerunner::hand_over(const Due& due, const api::Launch& request,
                         const capabilities::Launched& launched) {
  // The exec is held until its launcher has ended, so that it is not detached in between.
  const auto ended = [this, due, exec = launched.exec](int status) {
    spdlog::info("rerun {}: ended with status {}", due.approval.text, status);
    if (status == status_never_started) not_done_(due.agent, due.question);
  };

  const auto started = briefing_file({request, launched.facts}).and_then([&](const os::Fd& input) {
    return output_file(home_, due.approval).and_then([&](const os::Fd& output) {
      return children_.start({.arguments = {os::program_folder() / "tipstaff", "rerun"},
                              .environment = launcher_environment(home_),
                              .input = input.get(),
                              .output = output.get(),
                              .errors = output.get()},
                             ended);
    });
  });
  if (started) return spdlog::info("rerun {}: started", due.approval.text);

  report_not_done(due, started.error());
  const auto ignore = [](const Answer<void>&) {};
  launched.exec->end({Ending::refused, status_never_started, started.error()}, ignore);
  launched.exec->clean(ignore);
}

}  // namespace tipstaff::daemon
