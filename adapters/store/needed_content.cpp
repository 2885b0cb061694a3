#include "adapters/store/needed_content.hpp"

#include "kernel/action/action.hpp"

namespace tipstaff::store {

std::set<Digest> content_in_use(const World& world) {
  std::set<Digest> digests;
  const auto keep_relaunch = [&](const gate::Session& session) {
    if (session.relaunch) digests.insert(session.relaunch->description);
  };

  for (const auto& [stream, gate] : world.gates) {
    for (const auto& [id, open] : gate.questions) {
      if (const auto digest = content_of(open.question.action)) digests.insert(*digest);
      if (open.origin) keep_relaunch(*open.origin);
    }
    for (const auto& [id, resume] : gate.resumes) {
      keep_relaunch(resume.origin);
    }
    for (const auto& [id, session] : gate.sessions) {
      keep_relaunch(session);
    }
  }
  return digests;
}

std::set<Digest> content_to_keep_near(const World& world) {
  std::set<Digest> digests = content_in_use(world);
  const auto keep_for = [&](const Action& action) {
    if (const auto digest = content_of(action)) digests.insert(*digest);
    const auto* call = std::get_if<ToolCall>(&action);
    if (call != nullptr && call->definition) digests.insert(*call->definition);
  };

  for (const auto& [stream, gate] : world.gates) {
    for (const auto& [id, open] : gate.questions) {
      keep_for(open.question.action);
    }
    for (const auto& [id, resume] : gate.resumes) {
      keep_for(resume.question.action);
    }
    for (const auto& [id, pin] : gate.pins) {
      digests.insert(pin.definition);
    }
  }
  return digests;
}

}  // namespace tipstaff::store
