// A gate's state, and the questions that can be put to it without changing it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "kernel/policy/policy.hpp"
#include "schemas/gate.values.hpp"

namespace tipstaff::gate {

/// The recorded state, with what is derived from it to make verdicts quick.
struct Gate : State {
  /// Null for a text that today's rules cannot compile. Its sessions are refused everything.
  std::map<Digest, std::shared_ptr<const policy::Policy>> compiled;
  /// Each with what the active skills add, and the built-in one under no digest. Empty while they
  /// add nothing.
  std::map<std::optional<Digest>, std::shared_ptr<const policy::Policy>> extended;
  std::set<std::pair<Digest, ApprovalId>> by_digest;
};

/// Derives the rest of a gate from its recorded state.
Gate restore(State state);

/// Null when there is none.
const Session* find_session(const Gate& gate, const SessionId& id);
const OpenQuestion* find_question(const Gate& gate, const ApprovalId& id);

bool is_turn(const Session& session);
bool is_delegate(const Session& session);
bool is_taint_hold(const Session& session);

/// Of an open question, a recent one about a tool call, or a recent ticket. Empty for any other.
std::optional<ApprovalStatus> status_of(const Gate& gate, const ApprovalId& id);

/// The open question that asking for this action now would join, or spend. Null if there is none.
const OpenQuestion* question_for(const Gate& gate, const SessionId& session, const Action& action,
                                 Instant now);

/// The commands that are to be run again now, one for each task. A launch that resumes one takes
/// it.
std::vector<const Resume*> due_reruns(const Gate& gate);

/// The agent's default. Null only when it does not compile.
std::shared_ptr<const policy::Policy> default_policy(const Gate& gate);

/// The policy that binds the session now. Null only when it does not compile.
std::shared_ptr<const policy::Policy> policy_of(const Gate& gate, const Session& session);

/// Whether a use is sure to be denied, so that its placeholder is only text and needs no verdict.
bool would_withhold(const policy::Policy& policy, const SecretUse& use);

/// Why a sandbox cannot leave the phase yet.
Refusal unfinished_phase(SandboxPhase phase);

std::vector<const Skill*> active_skills(const Gate& gate);

/// Empty for a tool that the agent has never seen.
std::optional<Digest> pinned_definition(const Gate& gate, const std::string& server,
                                        const std::string& tool);

/// The open conversation that the principal gave this name. Null when there is none.
const Session* find_named(const Gate& gate, const std::string& name, Principal by);

/// The oldest taint that any live lease puts on the agent.
std::optional<Taint> agent_taint(const Gate& gate);

}  // namespace tipstaff::gate
