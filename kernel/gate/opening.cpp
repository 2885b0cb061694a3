// How a session begins: afresh, as a delegate or a sandbox of another, or resuming a parked task.
#include <fmt/core.h>

#include <algorithm>

#include "kernel/gate/parts.hpp"
#include "kernel/gate/private_files.hpp"
#include "kernel/policy/hosting.hpp"

namespace tipstaff::gate {
namespace {

using Opening = tl::expected<Session, Refusal>;

tl::unexpected<Refusal> cannot_open(RefusalCode code, std::string message) {
  return tl::unexpected<Refusal>{{code, std::move(message)}};
}

/// What carries over from one session to the next: its rules, its task and what it has read.
Session continuing(const Session& earlier) {
  return {.policy = earlier.policy,
          .taint = earlier.taint,
          .task = earlier.task,
          .unattended = earlier.unattended,
          .untrusted = earlier.untrusted,
          .budget = earlier.budget};
}

Opening child_of(const Gate& gate, const SessionId& parent_id, bool delegating) {
  const Session* parent = find_session(gate, parent_id);
  const auto policy = parent == nullptr ? nullptr : policy_of(gate, *parent);
  if (!policy) return cannot_open(RefusalCode::unknown, "the session has closed");
  if (parent->by == Principal::plugin) {
    return cannot_open(RefusalCode::forbidden, "a plugin's worker starts no other session");
  }

  Session child = continuing(*parent);
  child.parent = parent->id;
  child.root = parent->root;
  child.hosted = parent->hosted;
  child.phase = parent->phase;
  child.depth = parent->depth + (delegating ? 1 : 0);
  if (!delegating) return child;

  const auto [max_depth, max_concurrent] = policy->delegation;
  if (child.depth > max_depth) {
    return cannot_open(
        RefusalCode::over_limit,
        fmt::format("delegates go {} deep at most (delegation.max_depth)", max_depth));
  }
  const auto delegates = std::ranges::count_if(gate.sessions, [&](const auto& entry) {
    return entry.second.root == parent->root && is_delegate(entry.second);
  });
  if (delegates >= max_concurrent) {
    return cannot_open(
        RefusalCode::over_limit,
        fmt::format("{} delegates are at work already (delegation.max_concurrent)", delegates));
  }
  return child;
}

Opening resuming(const Gate& gate, const ApprovalId& approval, Principal by) {
  const auto due = gate.resumes.find(approval);
  if (due == gate.resumes.end() || due->second.outcome != Resumption::resume) {
    return cannot_open(RefusalCode::unknown, "there is nothing to resume for that approval");
  }

  const Session* still_open = find_session(gate, due->second.origin.id);
  const Session& origin = still_open == nullptr ? due->second.origin : *still_open;
  if (by != Principal::person && (origin.policy || origin.by == Principal::person)) {
    return cannot_open(RefusalCode::forbidden, "only a person resumes what a person started");
  }
  if (is_running(gate, origin.task)) {
    return cannot_open(RefusalCode::conflict, "the task's command is still running");
  }

  Session session = continuing(origin);
  session.task = due->second.question.task;
  session.by = origin.by;
  session.relaunch = origin.relaunch;
  return session;
}

/// It shares its caller's legs, under the policy that was made from the plugin's manifest.
Opening plugin_worker(const Gate& gate, const OpenSession& input, bool is_sandbox) {
  if (!is_sandbox || !input.parent || !input.policy || input.resumes) {
    return cannot_open(RefusalCode::invalid, "a plugin's worker needs a caller and a policy");
  }

  // It would get the workspace and the network that the other phases are kept from.
  const Session* caller = find_session(gate, *input.parent);
  if (caller != nullptr && caller->phase != SandboxPhase::run) {
    return cannot_open(RefusalCode::forbidden, "a plugin is called only in the run phase");
  }
  return child_of(gate, *input.parent, false).map([&](Session worker) {
    worker.by = Principal::plugin;
    worker.policy = input.policy;
    return worker;
  });
}

Opening starting_point(const Gate& gate, const OpenSession& input, bool is_sandbox) {
  if (input.by == Principal::plugin) return plugin_worker(gate, input, is_sandbox);
  if (input.policy && (input.by != Principal::person || input.parent || input.resumes)) {
    return cannot_open(RefusalCode::forbidden, "only a person chooses a new session's policy");
  }
  if (input.parent && input.resumes) {
    return cannot_open(RefusalCode::invalid, "a delegate cannot resume another task");
  }
  const bool as_turn = input.turn > Duration{};
  const Session* parent = input.parent ? find_session(gate, *input.parent) : nullptr;
  if (as_turn && (!input.parent || (parent != nullptr && is_turn(*parent)))) {
    return cannot_open(RefusalCode::forbidden, "only a session that is not a turn can begin one");
  }
  if (input.parent) return child_of(gate, *input.parent, !is_sandbox && !as_turn);
  if (input.resumes) return resuming(gate, *input.resumes, input.by);
  return Session{.policy = input.policy, .by = input.by, .task = {input.id.text}};
}

/// The session as it would open, or why it cannot.
Opening new_session(const Gate& gate, const OpenSession& input, bool is_sandbox, Instant now) {
  if (input.id == SessionId{} || gate.sessions.contains(input.id)) {
    return cannot_open(RefusalCode::conflict, "a session needs a new id");
  }
  if (gate.sessions.size() >=
      (input.session_limit == 0 ? Limits{}.sessions : input.session_limit)) {
    return cannot_open(
        RefusalCode::over_limit,
        fmt::format("the agent has {} open sessions (limits.sessions): close those that are done",
                    gate.sessions.size()));
  }
  if (find_named(gate, input.name, input.by) != nullptr) {
    return cannot_open(RefusalCode::conflict, "an open session has that name");
  }
  Opening session = starting_point(gate, input, is_sandbox);
  if (!session) return session;
  if (!policy_of(gate, *session)) {
    return cannot_open(RefusalCode::invalid, "the session's policy is not recorded, or not valid");
  }

  session->id = input.id;
  session->opened = session->seen = now;
  session->question_limit = input.question_limit;
  if (input.turn > Duration{}) session->turn_ends = now + input.turn;
  session->unattended = session->unattended || input.unattended;
  if (!session->parent) session->root = input.id;
  if (!session->parent && input.shared) join_shared(gate, *session, now);
  session->name = input.name;

  // An agent cannot shed taint by starting afresh: it may carry the data over itself.
  if (!session->taint && session->by != Principal::person) session->taint = agent_taint(gate);
  return session;
}

// One command can read and send, so its legs cannot wait for the read, unless that is watched for.
void assume_reads(Session& session, const policy::Policy& policy, const Launch& launch,
                  Instant now) {
  const std::string& workspace = launch.command.workspace;
  if (launch.watched && !launch.command.placement) session.folders = {workspace};
  const bool watched = launch.watched && narrow_private_paths(policy, workspace);
  const std::optional<Placement>& placement = launch.command.placement;
  const bool bare = launch.bare && workspace.empty() && !launch.relaunch;
  const bool unseen = placement ? policy::sees_private(policy, *placement, watched)
                                : !watched && !bare && !policy.sandbox.private_paths.empty();

  const policy::Legs legs = session.by == Principal::person
                                ? policy::Legs{}
                                : policy::tool_rule(policy, command_tool).legs;
  if (!session.taint && (legs.private_data || unseen)) {
    session.taint = {"could read the workspace's private files", now, session.id};
  }
  if (!session.untrusted && legs.untrusted) session.untrusted = {"ran a command", now, session.id};
}

void open_session(const Gate& gate, const OpenSession& input, const Session& session, Step& step) {
  if (input.resumes) {
    take_resume(gate, gate.resumes.at(*input.resumes), session.exec.has_value(), step);
  }
  step.record(SessionOpened{session});
  keep_taint(session, step);
  if (session.taint) raise_private(gate, session, *session.taint, step);
  if (session.untrusted) raise_untrusted(gate, session, *session.untrusted, step);
}

}  // namespace

void on(const Gate& gate, const OpenSession& input, Step& step) {
  const Opening session = new_session(gate, input, false, step.now());
  if (session) {
    end_earlier_turn(gate, *session, step);
    return open_session(gate, input, *session, step);
  }

  if (!gate.sessions.contains(input.id) && input.id != SessionId{}) {
    revoke_tokens(input.id.text, step);
  }
  step.reply(session.error());
}

void on(const Gate& gate, const Launch& input, Step& step) {
  Opening session = new_session(gate, input.session, true, step.now());
  if (auto refusal = session ? refusal_to_host(gate, input, *session) : std::nullopt) {
    session = tl::unexpected{std::move(*refusal)};
  }
  if (!session) {
    revoke_tokens(input.exec.text, step);
    if (input.session.shared) revoke_tokens(input.session.id.text, step);
    return step.reply(session.error());
  }

  if (const std::optional<Placement>& placement = input.command.placement) {
    session->hosted = true;
    session->phase = placement->phase;
    session->sandbox = input.sandbox;
  }
  const auto policy = policy_of(gate, *session);
  assume_reads(*session, *policy, input, step.now());
  session->exec = input.exec;
  if (!session->relaunch) session->relaunch = input.relaunch;
  open_session(gate, input.session, *session, step);

  if (const auto canary = canary_in(input.command)) step.record(CanaryLeaked{*canary});
  const Waiter attempt{.attempt = input.exec, .session = session->id, .action = input.command};
  Verdict verdict = decide(gate, Standing{&*session, policy, session->taint}, attempt, step);
  if (verdict.outcome != Outcome::deny) enter_phase(gate, *session, step);
  step.send(exec_stream(step.agent(), input.exec),
            exec::Input{exec::Open{session->id, input.command, input.timeout, verdict}});
  step.reply(std::move(verdict));
}

}  // namespace tipstaff::gate
