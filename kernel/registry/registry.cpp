#include <fmt/core.h>

#include <algorithm>

#include "kernel/base/overloaded.hpp"
#include "kernel/machine/machines.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::registry {
namespace {

constexpr std::size_t longest_name = 64;
constexpr std::size_t secret_versions_kept = 5;

// Names become folder names and parts of stream names, so they are kept plain.
bool is_agent_name(std::string_view name) {
  const auto allowed = [&](char c) {
    return text::is_alphanumeric(c) || c == '.' || c == '_' || c == '-';
  };
  return !name.empty() && name.size() <= longest_name && text::is_alphanumeric(name.front()) &&
         std::ranges::all_of(name, allowed);
}

void refuse_unknown_agent(const AgentName& name, Step& step) {
  step.refuse(RefusalCode::unknown,
              fmt::format("there is no agent named '{}'", text::printable(name.text, 80)));
}

void on(const State& state, const AddAgent& input, Step& step) {
  if (!is_agent_name(input.name.text)) {
    return step.refuse(
        RefusalCode::invalid,
        fmt::format("'{}' cannot name an agent: use 1 to {} letters, digits, '.', '_' or '-', "
                    "starting with a letter or digit",
                    text::printable(input.name.text, 80), longest_name));
  }
  if (!state.agents.contains(input.name)) return step.record(AgentAdded{input.name});
  if (!input.may_exist) {
    step.refuse(RefusalCode::conflict,
                fmt::format("there is already an agent named '{}'", input.name.text));
  }
}

void on(const State& state, const RemoveAgent& input, Step& step) {
  if (!state.agents.contains(input.name)) return refuse_unknown_agent(input.name, step);

  for (const auto& [hash, credential] : state.credentials) {
    if (credential.agent == input.name) step.record(Revoked{hash});
  }
  step.record(AgentRemoved{input.name});
  step.send(gate_stream(input.name), gate::Input{gate::Retire{}});
}

void on(const State& state, const Issue& input, Step& step) {
  const Credential& credential = input.credential;
  if (credential.role != Role::auditor && !state.agents.contains(credential.agent)) {
    return refuse_unknown_agent(credential.agent, step);
  }
  if (state.credentials.contains(credential.hash)) {
    return step.refuse(RefusalCode::conflict, "that token has been issued before");
  }
  step.record(Issued{credential});
}

void on(const State& state, const Revoke& input, Step& step) {
  for (const auto& [hash, credential] : state.credentials) {
    if (credential.agent == input.agent && credential.subject == input.subject) {
      step.record(Revoked{hash});
    }
  }
}

void on(const State& state, const SetSecret& input, Step& step) {
  Secret secret{input.name, {{input.version, input.binding, step.now()}}};
  if (const auto known = state.secrets.find(input.name); known != state.secrets.end()) {
    for (const SecretVersion& earlier : known->second.versions) {
      if (secret.versions.size() < secret_versions_kept) secret.versions.push_back(earlier);
    }
  } else {
    for (const auto& [name, agent] : state.agents) {
      step.send(gate_stream(name), gate::Input{gate::Supplied{input.name}});
    }
  }
  step.record(SecretSet{std::move(secret)});
}

void on(const State& state, const RemoveSecret& input, Step& step) {
  if (state.secrets.contains(input.name)) return step.record(SecretRemoved{input.name});
  step.refuse(RefusalCode::unknown,
              fmt::format("there is no secret named '{}'", text::printable(input.name.text, 80)));
}

void on(const State& /*state*/, const LockPlugin& input, Step& step) {
  step.record(PluginLocked{input.lock});
}

void on(const State& state, const RemovePlugin& input, Step& step) {
  if (state.plugins.contains(input.name)) return step.record(PluginRemoved{input.name});
  step.refuse(RefusalCode::unknown,
              fmt::format("there is no plugin named '{}'", text::printable(input.name, 80)));
}

// These two speak of the log itself, and change no state. The store checks their signatures.

void on(const State& /*state*/, const Attest& input, Step& step) {
  step.record(Event{Attested{input.cut.last}});
}

void on(const State& /*state*/, const Discard& input, Step& step) {
  step.record(Event{Discarded{input.cut.last}});
}

}  // namespace

void step(const State& state, const Input& input, Step& step) {
  std::visit([&](const auto& one) { on(state, one, step); }, input);
}

void apply(State& state, const Event& event, Instant now) {
  std::visit(Overloaded{
                 [&](const AgentAdded& added) { state.agents[added.name] = {added.name, now}; },
                 [&](const AgentRemoved& removed) { state.agents.erase(removed.name); },
                 [&](const Issued& issued) {
                   state.credentials[issued.credential.hash] = issued.credential;
                 },
                 [&](const Revoked& revoked) { state.credentials.erase(revoked.hash); },
                 [&](const SecretSet& set) { state.secrets[set.secret.name] = set.secret; },
                 [&](const SecretRemoved& removed) { state.secrets.erase(removed.name); },
                 [&](const PluginLocked& locked) { state.plugins[locked.lock.name] = locked.lock; },
                 [&](const PluginRemoved& removed) { state.plugins.erase(removed.name); },
                 [](const Attested&) {},
                 [](const Discarded&) {},
             },
             event);
}

std::optional<Instant> deadline(const State& /*state*/) {
  return std::nullopt;
}

bool live(const State& state) {
  return !state.agents.empty() || !state.credentials.empty() || !state.secrets.empty() ||
         !state.plugins.empty();
}

}  // namespace tipstaff::registry
