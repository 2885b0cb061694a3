#include "actors/capabilities/launch.hpp"

#include <fmt/core.h>

#include <set>

#include "actors/capabilities/relaunch.hpp"
#include "actors/capabilities/room.hpp"
#include "actors/capabilities/secrets.hpp"
#include "actors/capabilities/token.hpp"

namespace tipstaff::capabilities {
namespace {

constexpr Duration longest_timeout = std::chrono::days{366};

Answer<void> check_launch(const api::Launch& request) {
  if (request.command.arguments.empty()) return refused(RefusalCode::invalid, "no command given");
  if (request.timeout < Duration{} || request.timeout > longest_timeout) {
    return refused(RefusalCode::invalid, "a timeout must be between zero and a year");
  }
  if (size_of(request.command) <= longest_command) return {};
  return refused(RefusalCode::over_limit,
                 fmt::format("the command is over {} bytes", longest_command));
}

/// Adds what the launcher needs for building the sandbox.
Answer<Launched> brief_launcher(const Services& services, Launched launched) {
  api::Launched& facts = launched.facts;
  const gate::Gate* gate = find_gate(services.runtime.world(), facts.agent);
  const auto* session = gate == nullptr ? nullptr : gate::find_session(*gate, facts.session);
  const auto policy = session == nullptr ? nullptr : gate::policy_of(*gate, *session);
  if (!policy) return refused(RefusalCode::conflict, "the session closed before it could be used");

  launched.policy = policy;
  facts.policy = policy->source;
  facts.protected_paths = policy_files(*gate);
  for (const gate::Skill* skill : gate::active_skills(*gate)) {
    const bool was_approved = skill->setup.review || skill->setup.needs != SkillNeeds{};
    if (session->by == Principal::plugin || !was_approved) continue;
    facts.skills.push_back(skill->setup);
  }
  facts.authority = services.egress.authority();
  if (session->phase != SandboxPhase::provision) {
    facts.environment = placeholders_under(services, *policy);
  }
  facts.environment.push_back({"TIPSTAFF_API", fmt::format("127.0.0.1:{}", sandbox_door_port)});
  return launched;
}

}  // namespace

std::vector<std::string> policy_files(const gate::Gate& gate) {
  std::set<std::string> paths;
  for (const auto& [digest, recorded] : gate.policies) {
    paths.insert(recorded.source.path);
    for (const Authority& authority : recorded.source.authorities) {
      paths.insert(authority.path);
    }
  }
  paths.erase("");
  return {paths.begin(), paths.end()};
}

void launch_exec(const Bearer& bearer, LaunchTerms terms, api::Launch request,
                 Then<Launched> then) {
  if (const auto allowed = bearer.check(); !allowed) return then(refused(allowed.error()));

  // It could not hand over a sandbox's sockets, and would only learn of the host's files.
  if (bearer.peer() == Peer::sandbox && !terms.hosted) {
    return then(refused(RefusalCode::forbidden, "a sandbox cannot launch another"));
  }
  // The gate takes a placement for the truth about what the command can read.
  if (request.command.placement.has_value() != terms.hosted) {
    return then(
        refused(RefusalCode::invalid, "only a command that the daemon runs has a placement"));
  }

  Services& services = bearer.services();
  const auto valid = check_launch(request)
                         .and_then([&] {
                           // One that runs again is among those that are held.
                           return terms.resumes
                                      ? Answer<void>{}
                                      : check_room_for(request.command, bearer, terms.agent);
                         })
                         .and_then([&] { return make_room(bearer, terms.agent); });
  if (!valid) return then(refused(valid.error()));

  const auto relaunch = keep_relaunch(bearer, terms, request);
  if (!relaunch) return then(refused(relaunch.error()));

  const Token token = mint_token();
  Launched launched{.facts = {.agent = terms.agent,
                              .exec = {actors::fresh_id()},
                              .session = {actors::fresh_id()},
                              .token = token.text}};
  const api::Launched& facts = launched.facts;

  // It exists before the launch is submitted, so that it misses no news.
  launched.exec = share<Exec>(services, bearer.with(token.hash), facts.agent, facts.exec,
                              facts.session, request.command);

  const gate::OpenSession session{.id = facts.session,
                                  .by = terms.by,
                                  .policy = terms.policy,
                                  .question_limit = services.limits.pending_questions,
                                  .unattended = request.unattended,
                                  .parent = terms.parent,
                                  .resumes = terms.resumes,
                                  .session_limit = services.limits.sessions,
                                  .shared = request.shared};
  const bool watched = request.command.workspace.starts_with('/');
  const gate::Launch input{.exec = facts.exec,
                           .session = session,
                           .command = std::move(request.command),
                           .timeout = request.timeout,
                           .relaunch = *relaunch,
                           .watched = watched,
                           .bare = request.bare,
                           .sandbox = terms.sandbox};
  std::vector<Message> inputs = std::move(terms.first);
  inputs.push_back(issue(token, registry::Role::exec, facts.agent, facts.exec.text));
  if (request.shared) {
    const Token own = mint_token();
    launched.facts.session_token = own.text;
    inputs.push_back(issue(own, registry::Role::session, facts.agent, facts.session.text));
  }
  inputs.push_back({gate_stream(facts.agent), gate::Input{input}});

  const auto conclude = [bearer, launched, then = std::move(then)](Answer<Reply> reply) mutable {
    if (!reply) return then(refused(reply.error()));

    api::Launched& judged = launched.facts;
    judged.verdict = std::get<Verdict>(*reply);
    if (judged.verdict.outcome == Outcome::deny) {
      return then(
          Launched{{.agent = judged.agent, .exec = judged.exec, .verdict = judged.verdict}});
    }
    bearer.show(then, [&](const World&) { return brief_launcher(bearer.services(), launched); });
  };
  bearer.submit(std::move(inputs), conclude);
}

}  // namespace tipstaff::capabilities
