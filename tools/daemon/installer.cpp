#include "tools/daemon/installer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "adapters/os/files.hpp"
#include "kernel/machine/leaves.hpp"
#include "kernel/skill/install.hpp"

namespace tipstaff::daemon {
namespace {

using gate::Installation;

constexpr Duration pause_in_outage = std::chrono::seconds{5};
constexpr std::size_t most_install_output = mebibyte;
constexpr std::size_t longest_install_failure = 600;

bool bears_on_installs(const Event& event) {
  const auto* of_gate = std::get_if<gate::Event>(&event);
  return std::get_if<gate::SkillEvent>(of_gate) != nullptr || is<gate::Retired>(event);
}

bool is_still_running(const World& world, const AgentName& agent, const gate::Skill& skill) {
  const gate::Gate* gate = find_gate(world, agent);
  if (gate == nullptr) return false;
  const auto found = gate->skills.find(skill.folder);
  return found != gate->skills.end() && found->second.approval == skill.approval &&
         found->second.installation == Installation::running;
}

/// Empty for success. Otherwise the end of what was said, where the cause usually is.
std::string failure_of(const Answer<capabilities::Completed>& completed) {
  if (!completed) return completed.error().message;
  const Exit& exit = completed->exit;
  if (exit.ending == Ending::exited && exit.status == 0) return "";

  std::string said = completed->err + exit.detail;
  if (!completed->notices.empty()) said += completed->notices.back();
  said.erase(said.find_last_not_of('\n') + 1);
  return fmt::format("status {}: {}", exit.status,
                     said.substr(said.size() - std::min(said.size(), longest_install_failure)));
}

}  // namespace

Installer::Installer(capabilities::Services& services, os::Home home)
    : services_{services}, home_{std::move(home)} {
  following_ = services.runtime.follow([this](const Record& record) {
    if (std::ranges::any_of(record.result.events, bears_on_installs)) look_in({});
  });
  look_in({});
}

void Installer::look_in(Duration delay) {
  actors::Loop& loop = services_.runtime.loop();
  timer_ = loop.at(loop.now() + delay, [this] { look(); });
}

void Installer::look() {
  if (services_.runtime.outage()) return look_in(pause_in_outage);

  const World& world = services_.runtime.world();
  std::erase_if(jobs_, [&](const auto& entry) {
    const Job& job = *entry.second;
    return job.sandbox && !is_still_running(world, job.agent, job.skill);
  });

  for (const auto& [stream, gate] : world.gates) {
    for (const auto& [folder, skill] : gate.skills) {
      if (jobs_.contains(stream.agent)) break;
      if (skill.installation == Installation::running) end(stream.agent, skill, "interrupted");
      if (skill.installation == Installation::due) begin(stream.agent, skill);
    }
  }
}

void Installer::begin(const AgentName& agent, const gate::Skill& skill) {
  const std::weak_ptr<Job> begun = jobs_[agent] = std::make_shared<Job>(Job{agent, skill});
  const gate::NoteInstall note{skill.folder, skill.approval, Installation::running};

  services_.runtime.submit(
      gate_stream(agent), gate::Input{note}, [this, begun](const Reply& reply) {
        const std::shared_ptr<Job> job = begun.lock();
        if (!job) return;
        if (!is<Refusal>(reply) &&
            is_still_running(services_.runtime.world(), job->agent, job->skill)) {
          return run(job);
        }
        jobs_.erase(job->agent);
        look_in({});
      });
}

// The workspace is left out, so that the steps cannot run a file that has changed since approval.
void Installer::run(const std::shared_ptr<Job>& job) {
  const auto finish = [this, weak = std::weak_ptr{job}](const std::string& failure) {
    if (const auto ended = weak.lock()) end(ended->agent, ended->skill, failure);
  };
  const SkillSetup& setup = job->skill.setup;
  const std::string folder = home_.agent_home(job->agent.text) / skill::tools_folder(setup);
  if (const auto made = os::make_private_folder(folder); !made) return finish(made.error());

  capabilities::SandboxTerms terms{
      .launch = {.agent = job->agent, .by = Principal::person},
      .folders = {{.host = folder, .at = skill::tools_inside(setup), .write = true}}};
  const auto use = [job, finish](const Answer<std::shared_ptr<capabilities::Sandbox>>& opened) {
    if (!opened) return finish(opened.error().message);
    job->sandbox = *opened;
    job->running = job->sandbox->run(
        {.arguments = skill::install_command(job->skill.setup), .phase = SandboxPhase::provision},
        "", most_install_output,
        [finish](const auto& completed) { finish(failure_of(completed)); });
  };
  capabilities::open_sandbox(capabilities::Bearer{services_}, std::move(terms), {}, use);
}

void Installer::end(const AgentName& agent, const gate::Skill& skill, const std::string& failure) {
  const gate::NoteInstall note{skill.folder, skill.approval,
                               failure.empty() ? Installation::done : Installation::failed,
                               failure};

  // Until the gate has it, the job stands for a skill that is running and not for one that was
  // lost.
  std::shared_ptr<Job>& job = jobs_[agent];
  if (!job) job = std::make_shared<Job>(Job{agent, skill});
  services_.runtime.submit(gate_stream(agent), gate::Input{note},
                           [this, weak = std::weak_ptr{job}](const Reply& /*reply*/) {
                             const std::shared_ptr<Job> ended = weak.lock();
                             if (!ended) return;
                             jobs_.erase(ended->agent);
                             look_in({});
                           });
}

}  // namespace tipstaff::daemon
