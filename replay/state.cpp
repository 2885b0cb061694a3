#include "replay/state.hpp"

#include <fmt/core.h>

#include <array>
#include <vector>

#include "kernel/action/action.hpp"
#include "kernel/text/printable.hpp"
#include "replay/event_words.hpp"
#include "replay/json.hpp"

namespace tipstaff::replay {
namespace {

struct LiveThing {
  AgentName agent;
  std::string id;
  std::string summary;
  /// A JSON object with the rest.
  std::string details;
  Instant deadline = Instant::max();
};

struct LiveKind {
  std::string_view name;
  std::vector<LiveThing> things;
};

LiveThing live_question(const Stream& stream, const Question& question, bool approved) {
  const char* status = approved ? "approved" : (question.parked ? "parked" : "pending");
  return {stream.agent, stream.id,
          fmt::format("{}, {} until {}", summary_of(question.action), status,
                      text::format_instant(question.deadline)),
          JsonObject{}.text("status", status).json("question", to_json(question)).str(),
          question.deadline};
}

LiveThing live_grant(const AgentName& agent, const Grant& grant) {
  return {agent, grant.id.text, fmt::format("{}, uses: {}", describe(grant), grant.uses),
          JsonObject{}.json("grant", to_json(grant)).str(), grant.expires};
}

LiveThing live_lease(const World& world, const AgentName& agent, const gate::Lease& lease) {
  // The gate has a lease from before its actor opens until after that has lapsed.
  const auto actor = world.leases.find(lease_stream(agent, lease.id));
  const lease::State state =
      actor == world.leases.end() ? lease::State{lease::Phase::held} : actor->second;

  std::string summary =
      fmt::format("the session {}; {}", text::printable(lease.taint.cause), name_of(state.phase));
  if (state.until != Instant{}) summary += " until " + text::format_instant(state.until);
  return {agent, lease.id.text, summary,
          JsonObject{}
              .text("session", lease.session.text)
              .text("phase", name_of(state.phase))
              .time("until", state.until)
              .json("taint", to_json(lease.taint))
              .str()};
}

LiveThing live_exec(const Stream& stream, const exec::State& exec) {
  return {stream.agent, stream.id,
          fmt::format("{}, {} in session {}", summary_of(exec.command), name_of(exec.phase),
                      text::printable(exec.session.text)),
          to_json(exec)};
}

LiveThing live_session(const AgentName& agent, const gate::Session& session) {
  std::string summary = fmt::format("open since {}, {}", text::format_instant(session.opened),
                                    session.taint ? "tainted" : "clean");
  if (session.untrusted) summary += ", has seen untrusted content";
  if (session.budget.total > 0) {
    summary +=
        fmt::format(", {} of {} tokens external", session.budget.external, session.budget.total);
  }
  return {agent, session.id.text, summary, JsonObject{}.json("session", to_json(session)).str()};
}

std::array<LiveKind, 5> live_kinds(const World& world, const std::string& agent) {
  std::array<LiveKind, 5> kinds{{{"questions"}, {"grants"}, {"leases"}, {"execs"}, {"sessions"}}};
  auto& [questions, grants, leases, execs, sessions] = kinds;

  for (const auto& [stream, state] : world.approvals) {
    if (state.question)
      questions.things.push_back(live_question(stream, *state.question, state.approved));
  }
  for (const auto& [stream, state] : world.execs) {
    execs.things.push_back(live_exec(stream, state));
  }
  for (const auto& [stream, gate] : world.gates) {
    for (const auto& [id, grant] : gate.grants) {
      grants.things.push_back(live_grant(stream.agent, grant));
    }
    for (const auto& [id, lease] : gate.leases) {
      leases.things.push_back(live_lease(world, stream.agent, lease));
    }
    for (const auto& [id, session] : gate.sessions) {
      sessions.things.push_back(live_session(stream.agent, session));
    }
  }

  for (LiveKind& kind : kinds) {
    std::erase_if(kind.things, [&](const LiveThing& thing) {
      return !agent.empty() && thing.agent.text != agent;
    });
  }
  return kinds;
}

}  // namespace

std::string state_text(const History& history, Instant now, const std::string& agent) {
  std::string lines = history.seq == 0 ? "Before the first record\n"
                                       : fmt::format("After record {}, at {}\n", history.seq,
                                                     text::format_instant(history.time));
  for (const LiveKind& kind : live_kinds(history.world, agent)) {
    lines += fmt::format("{}:{}\n", kind.name, kind.things.empty() ? " none" : "");
    for (const LiveThing& thing : kind.things) {
      lines += fmt::format("  {} {} {}{}\n", text::printable(thing.id),
                           text::printable(thing.agent.text), thing.summary,
                           thing.deadline <= now ? " (expired)" : "");
    }
  }
  return lines;
}

std::string state_json(const History& history, Instant now, const std::string& agent) {
  const auto one = [now](const LiveThing& thing) {
    return JsonObject{}
        .text("agent", thing.agent.text)
        .text("id", thing.id)
        .text("summary", thing.summary)
        .flag("expired", thing.deadline <= now)
        .merge(thing.details)
        .str();
  };

  JsonObject state;
  state.number("seq", history.seq).time("time", history.time);
  for (const LiveKind& kind : live_kinds(history.world, agent)) {
    state.json(kind.name, json_array(kind.things, one));
  }
  return state.str();
}

}  // namespace tipstaff::replay
