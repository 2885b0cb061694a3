#include "actors/capabilities/agent.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/capabilities/relaunch.hpp"
#include "kernel/action/action.hpp"
#include "kernel/base/id.hpp"

namespace tipstaff::capabilities {
namespace {

constexpr std::size_t most_resumes_at_once = 64;

std::string wording_of(const gate::Resume& resume) {
  const std::string summary = summary_of(resume.question.action);
  switch (resume.outcome) {
    case gate::Resumption::resume:
      return fmt::format("approved: {}", summary);
    case gate::Resumption::denied:
      return fmt::format("not done: a person denied {}", summary);
    case gate::Resumption::expired:
      return fmt::format("not done: the time ran out for {}", summary);
    case gate::Resumption::too_many_resumes:
      return fmt::format("not done: the task has been resumed too often for {}", summary);
    default:
      return fmt::format("not done: {}", summary);
  }
}

bool changes_resumes(const Record& record) {
  return std::ranges::any_of(record.result.events, [](const Event& event) {
    return std::get_if<gate::ParkingEvent>(std::get_if<gate::Event>(&event)) != nullptr;
  });
}

}  // namespace

void Agent::open_session(const api::Opening& opening, Then<OpenedSession> then) {
  if (opening.resumes && opening.resumes->text.size() != id_length) {
    return then(refused(RefusalCode::unknown, "there is nothing to resume for that approval"));
  }
  const gate::OpenSession input{
      .by = Principal::agent, .unattended = opening.unattended, .resumes = opening.resumes};
  capabilities::open_session(bearer_, name_, input, std::move(then));
}

void Agent::launch(api::Launch request, Then<Launched> then) {
  launch_exec(bearer_, {.agent = name_, .by = Principal::agent}, std::move(request),
              std::move(then));
}

void Agent::resumes(Duration heartbeat, const Then<std::vector<api::Resume>>& then) {
  const auto subscribe = [&](const std::function<void()>& wake) {
    return bearer_.runtime().follow([this, wake](const Record& record) {
      if (record.stream.agent == name_ && changes_resumes(record)) wake();
    });
  };
  const auto is_over = [this] { return !bearer_.check() || !due().empty(); };
  const auto answer = [this, then] {
    bearer_.show(then, [&](const World&) { return describe_due(); });
  };

  const auto begun = waits_.until(heartbeat, subscribe, is_over, answer);
  if (!begun) then(refused(begun.error()));
}

void Agent::acknowledge(const ApprovalId& approval, Then<void> then) {
  const auto is_it = [&](const gate::Resume* resume) { return resume->approval == approval; };
  if (std::ranges::any_of(due(), is_it)) {
    return bearer_.tell(gate_stream(name_), gate::Input{gate::Acknowledge{approval}},
                        std::move(then));
  }
  bearer_.show(std::move(then), [](const World&) { return Answer<void>{}; });
}

std::vector<const gate::Resume*> Agent::due() const {
  std::vector<const gate::Resume*> due;
  const gate::Gate* gate = find_gate(bearer_.world(), name_);
  if (gate == nullptr) return due;

  for (const auto& [id, resume] : gate->resumes) {
    const bool for_daemon =
        resume.outcome == gate::Resumption::resume && reruns(resume.origin, resume.question);
    const bool for_person = resume.origin.by == Principal::person || resume.origin.policy;
    if (!for_daemon && !for_person) due.push_back(&resume);
  }
  std::ranges::stable_sort(due, {}, [](const gate::Resume* one) { return one->question.asked; });
  return due;
}

Answer<std::vector<api::Resume>> Agent::describe_due() const {
  std::vector<api::Resume> described;
  std::size_t size = 0;
  for (const gate::Resume* resume : due()) {
    api::Resume& one = described.emplace_back(api::Resume{.approval = resume->approval,
                                                          .outcome = resume->outcome,
                                                          .question = resume->question,
                                                          .explanation = wording_of(*resume)});
    const auto* call = std::get_if<ToolCall>(&resume->question.action);
    if (call != nullptr && resume->outcome == gate::Resumption::resume) {
      auto arguments = bearer_.runtime().log().fetch(call->arguments);
      if (!arguments) return refused(RefusalCode::unavailable, arguments.error());
      one.arguments = std::move(*arguments);
      size += call->size;
    }
    if (described.size() == most_resumes_at_once || size >= mebibyte) break;
  }
  return described;
}

}  // namespace tipstaff::capabilities
