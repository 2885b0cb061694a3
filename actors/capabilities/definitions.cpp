#include "actors/capabilities/definitions.hpp"

#include <fmt/core.h>

#include "actors/capabilities/definition_scan.hpp"
#include "actors/capabilities/session.hpp"
#include "kernel/tool/definition.hpp"

namespace tipstaff::capabilities {
namespace {

constexpr std::size_t most_definitions = 5000;

Answer<tool::Definition> keep_definition(const Bearer& bearer, const std::string& json) {
  auto definition = tool::read_definition(json, bearer.services().limits);
  if (!definition) return refused(RefusalCode::invalid, definition.error());

  const auto kept = bearer.runtime().log().keep(definition->text);
  if (!kept) return refused(RefusalCode::unavailable, kept.error());
  return std::move(*definition);
}

/// Empty when there is none, or it has been erased.
Answer<std::optional<std::string>> fetch_definition(const Bearer& bearer,
                                                    const std::optional<Digest>& digest) {
  if (!digest) return std::optional<std::string>{};
  auto text = bearer.runtime().log().fetch(*digest);
  if (!text) return refused(RefusalCode::unavailable, text.error());
  return std::move(*text);
}

std::optional<Digest> pin_of(const Bearer& bearer, const AgentName& agent,
                             const std::string& server, const std::string& tool) {
  const gate::Gate* gate = find_gate(bearer.world(), agent);
  return gate == nullptr ? std::nullopt : gate::pinned_definition(*gate, server, tool);
}

Answer<std::vector<std::string>> stand_ins(const Bearer& bearer, const AgentName& agent,
                                           const gate::Define& seen) {
  std::vector<std::string> texts;
  for (const auto& [name, digest] : seen.tools) {
    const std::optional<Digest> pin = pin_of(bearer, agent, seen.server, name);
    if (pin == digest) {
      texts.emplace_back();
      continue;
    }
    const auto pinned = fetch_definition(bearer, pin);
    if (!pinned) return refused(pinned.error());
    texts.push_back(pinned->value_or(tool::withheld_definition(name)));
  }
  return texts;
}

}  // namespace

Answer<void> bind_definition(const Bearer& bearer, const api::Call& call, Action& action) {
  auto* described = std::get_if<ToolCall>(&action);
  if (described == nullptr || call.server.empty()) return {};
  if (call.definition.empty()) {
    tool::bind_to_server(*described, call.server, nullptr);
    return {};
  }
  return keep_definition(bearer, call.definition).map([&](const tool::Definition& definition) {
    tool::bind_to_server(*described, call.server, &definition);
  });
}

Answer<std::string> show_change(const Bearer& bearer, const AgentName& agent, const ToolCall& call,
                                const std::string& arguments) {
  const auto pinned = fetch_definition(bearer, pin_of(bearer, agent, call.server, call.name));
  const auto changed = fetch_definition(bearer, call.definition);
  if (!pinned || !changed) return refused(pinned ? changed.error() : pinned.error());

  return fmt::format(R"({{"arguments":{},"new definition":{},"pinned definition":{}}})", arguments,
                     changed->value_or("null"), pinned->value_or("null"));
}

void Session::define(const std::string& server, const std::vector<std::string>& definitions,
                     Then<std::vector<std::string>> then) {
  if (const auto allowed = bearer_.check(); !allowed) return then(refused(allowed.error()));
  if (server.empty()) return then(refused(RefusalCode::invalid, "the server needs a name"));
  if (definitions.size() > most_definitions) {
    return then(refused(RefusalCode::over_limit,
                        fmt::format("a list has at most {} tools", most_definitions)));
  }

  gate::Define seen{.session = id_, .server = tool::server_label(server)};
  for (const std::string& json : definitions) {
    auto definition = keep_definition(bearer_, json);
    if (!definition) return then(refused(definition.error()));
    seen.tools.push_back({std::move(definition->name), definition->digest});
  }

  auto scan = [bearer = bearer_, agent = agent_, seen, definitions,
               then = std::move(then)](const Answer<Reply>& reply) {
    if (!reply) return then(refused(reply.error()));
    auto pinned = stand_ins(bearer, agent, seen);
    if (!pinned) return then(refused(pinned.error()));
    scan_definitions(bearer, agent, seen.session, {definitions, std::move(*pinned)}, then);
  };
  bearer_.submit({{gate_stream(agent_), gate::Input{seen}}}, std::move(scan));
}

}  // namespace tipstaff::capabilities
