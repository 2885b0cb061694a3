#include "tools/daemon/notifier.hpp"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include <csignal>

#include "kernel/action/action.hpp"

namespace tipstaff::daemon {
namespace {

constexpr Duration longest_notify = std::chrono::seconds{30};
constexpr Duration pause_after_notify = std::chrono::seconds{1};

constexpr std::string_view event_asked = "asked";
constexpr std::string_view event_not_done = "not-done";

}  // namespace

Notifier::Notifier(actors::Runtime& runtime, Children& children, std::vector<std::string> command)
    : runtime_{runtime},
      children_{children},
      command_{std::move(command)},
      following_{runtime.follow([this](const Record& record) { see(record); })} {}

void Notifier::see(const Record& record) {
  for (const Event& event : record.result.events) {
    if (const auto* opened = std::get_if<approval::Opened>(std::get_if<approval::Event>(&event))) {
      raise(event_asked, record.stream.agent, opened->question);
    }

    // A person who denied something needs no telling.
    const auto* parking = std::get_if<gate::ParkingEvent>(std::get_if<gate::Event>(&event));
    const auto* due = std::get_if<gate::ResumeDue>(parking);
    if (due != nullptr && (due->resume.outcome == gate::Resumption::expired ||
                           due->resume.outcome == gate::Resumption::too_many_resumes)) {
      tell_not_done(record.stream.agent, due->resume.question);
    }
  }
}

void Notifier::tell_not_done(const AgentName& agent, const Question& question) {
  raise(event_not_done, agent, question);
}

void Notifier::raise(std::string_view event, const AgentName& agent, const Question& question) {
  if (untold_count_++ == 0) untold_ = {event, agent, question.id, summary_of(question.action)};
  if (!busy_) run_next();
}

void Notifier::run_next() {
  busy_.reset();
  if (!untold_) return;
  const Alert alert = *std::exchange(untold_, std::nullopt);
  const std::size_t count = std::exchange(untold_count_, 0);

  // The message begins with the agent's name, so nothing that an agent wrote can be an option.
  std::string message = fmt::format("{} {}: {} ({})", alert.agent.text,
                                    alert.event == event_asked ? "asks" : "has not done",
                                    alert.summary, alert.approval.text);
  if (count > 1) message += fmt::format(", and {} more", count - 1);

  os::Program program{.arguments = command_,
                      .environment = os::own_environment(),
                      .output = STDERR_FILENO,
                      .errors = STDERR_FILENO};
  program.arguments.push_back(message);
  program.environment.insert(
      program.environment.begin(),
      {fmt::format("TIPSTAFF_EVENT={}", alert.event), "TIPSTAFF_AGENT=" + alert.agent.text,
       "TIPSTAFF_APPROVAL=" + alert.approval.text, "TIPSTAFF_MESSAGE=" + message});

  const auto pid = children_.start(std::move(program), [this](int status) {
    if (status != 0) spdlog::warn("notify: {} ended with status {}", command_.front(), status);
    rest();
  });
  if (!pid) {
    spdlog::warn("notify: {}", pid.error());
    return rest();
  }
  actors::Loop& loop = runtime_.loop();
  busy_ = loop.at(loop.now() + longest_notify, [group = -*pid] { ::kill(group, SIGKILL); });
}

void Notifier::rest() {
  actors::Loop& loop = runtime_.loop();
  busy_ = loop.at(loop.now() + pause_after_notify, [this] { run_next(); });
}

}  // namespace tipstaff::daemon
