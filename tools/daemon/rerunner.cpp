#include "tools/daemon/rerunner.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/mman.h>

#include <algorithm>

#include "actors/capabilities/relaunch.hpp"
#include "adapters/os/fd.hpp"
#include "adapters/os/files.hpp"
#include "schemas/api_message.hpp"

namespace tipstaff::daemon {
namespace {

constexpr Duration retry_after_outage = std::chrono::seconds{5};
constexpr int status_never_started = 125;

/// A re-run falls due with an approval, or with the end of the run that parked it.
bool may_make_due(const Event& event) {
  const auto* of_gate = std::get_if<gate::Event>(&event);
  return std::get_if<gate::ParkingEvent>(of_gate) != nullptr ||
         std::get_if<gate::SessionClosed>(std::get_if<gate::SessionEvent>(of_gate)) != nullptr;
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

std::vector<std::string> launcher_environment(const os::Home& home, const api::Launch& request) {
  std::vector<std::string> variables{"TIPSTAFF_HOME=" + home.root.string()};
  for (const auto& [name, value] : request.relaunch.value_or(api::Relaunch{}).environment) {
    if (!name.starts_with("TIPSTAFF_")) variables.push_back(fmt::format("{}={}", name, value));
  }
  return variables;
}

}  // namespace

Rerunner::Rerunner(capabilities::Services& services, Children& children, os::Home home)
    : services_{services}, children_{children}, home_{std::move(home)} {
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
  if (services_.runtime.outage()) return look_in(retry_after_outage);

  std::vector<Due> all;
  for (const auto& [stream, gate] : services_.runtime.world().gates) {
    for (const gate::Resume* resume : gate::due_reruns(gate)) {
      all.push_back(
          {stream.agent, resume->approval, resume->origin.relaunch.value_or(gate::Relaunch{})});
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
    if (!launched && launched.error().code != RefusalCode::unavailable) {
      return give_up(due, launched.error().message);
    }
    launching_.erase(due.approval);
    if (!launched) return look_in(retry_after_outage);
    if (launched->exec) hand_over(due, request, *launched);
  };
  capabilities::launch_exec(capabilities::Bearer{services_},
                            {.agent = due.agent, .by = Principal::person, .resumes = due.approval},
                            *request, then);
}

void Rerunner::give_up(const Due& due, const std::string& cause) {
  spdlog::error("rerun {}: not done: {}", due.approval.text, cause);
  services_.runtime.submit(gate_stream(due.agent), gate::Input{gate::Acknowledge{due.approval}},
                           [this, due](const Reply&) { launching_.erase(due.approval); });
}

void Rerunner::hand_over(const Due& due, const api::Launch& request,
                         const capabilities::Launched& launched) {
  // The exec is held until its launcher has ended, so that it is not detached in between.
  const auto ended = [exec = launched.exec, approval = due.approval](int status) {
    spdlog::info("rerun {}: ended with status {}", approval.text, status);
  };

  const auto started = briefing_file({request, launched.facts}).and_then([&](const os::Fd& input) {
    return output_file(home_, due.approval).and_then([&](const os::Fd& output) {
      return children_.start({.arguments = {os::program_folder() / "tipstaff", "rerun"},
                              .environment = launcher_environment(home_, request),
                              .input = input.get(),
                              .output = output.get(),
                              .errors = output.get()},
                             ended);
    });
  });
  if (started) return spdlog::info("rerun {}: started", due.approval.text);

  spdlog::error("rerun {}: not done: {}", due.approval.text, started.error());
  const auto ignore = [](const Answer<void>&) {};
  launched.exec->end({Ending::refused, status_never_started, started.error()}, ignore);
  launched.exec->clean(ignore);
}

}  // namespace tipstaff::daemon
