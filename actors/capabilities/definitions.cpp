#include "actors/capabilities/definitions.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "actors/capabilities/background.hpp"
#include "actors/capabilities/definition_scan.hpp"
#include "actors/capabilities/session.hpp"
#include "kernel/tool/definition.hpp"

namespace tipstaff::capabilities {
namespace {

constexpr std::size_t most_definitions = 5000;

Answer<tool::Definition> keep_definition(actors::Log& log, const Limits& limits,
                                         const std::string& json) {
  auto definition = tool::read_definition(json, limits);
  if (!definition) return refused(RefusalCode::invalid, definition.error());

  const auto kept = log.keep(definition->text);
  if (!kept) return refused(RefusalCode::unavailable, kept.error());
  return std::move(*definition);
}

/// Empty when there is none, or it has been erased.
Answer<std::optional<std::string>> fetch_definition(actors::Log& log,
                                                    const std::optional<Digest>& digest) {
  if (!digest) return std::optional<std::string>{};
  auto text = log.fetch(*digest);
  if (!text) return refused(RefusalCode::unavailable, text.error());
  return std::move(*text);
}

std::optional<Digest> pin_of(const Bearer& bearer, const AgentName& agent,
                             const std::string& server, const std::string& tool) {
  const gate::Gate* gate = find_gate(bearer.world(), agent);
  return gate == nullptr ? std::nullopt : gate::pinned_definition(*gate, server, tool);
}

using SeenTools = decltype(gate::Define::tools);

Answer<SeenTools> keep_definitions(actors::Log& log, const Limits& limits,
                                   const std::vector<std::string>& definitions) {
  SeenTools tools;
  for (const std::string& json : definitions) {
    auto definition = keep_definition(log, limits, json);
    if (!definition) return refused(definition.error());
    tools.push_back({std::move(definition->name), definition->digest});
  }
  return tools;
}

/// A short list can name long pinned definitions, so those that pass `room` are withheld.
Answer<std::vector<std::string>> stand_ins(actors::Log& log, const SeenTools& tools,
                                           const std::vector<std::optional<Digest>>& pins,
                                           std::size_t room) {
  std::vector<std::string> texts;
  for (const auto& [name, digest] : tools) {
    const std::optional<Digest>& pin = pins[texts.size()];
    if (pin == digest) {
      texts.emplace_back();
      continue;
    }
    const auto pinned = fetch_definition(log, room > 0 ? pin : std::nullopt);
    if (!pinned) return refused(pinned.error());
    texts.push_back(pinned->value_or(tool::withheld_definition(name)));
    room -= std::min(room, texts.back().size());
  }
  return texts;
}

using Definitions = std::shared_ptr<const std::vector<std::string>>;

/// Once the gate has pinned what was new to it.
void show_definitions(const Bearer& bearer, const AgentName& agent, const gate::Define& seen,
                      const Definitions& definitions, const Then<std::vector<std::string>>& then) {
  std::vector<std::optional<Digest>> pins;
  pins.reserve(seen.tools.size());
  for (const auto& [name, digest] : seen.tools) {
    pins.push_back(pin_of(bearer, agent, seen.server, name));
  }
  const auto fetch = [&log = bearer.runtime().log(), tools = seen.tools, pins,
                      room = bearer.services().limits.tool_arguments] {
    return stand_ins(log, tools, pins, room);
  };
  const auto scan = [=, session = seen.session](Answer<std::vector<std::string>> pinned) {
    if (!pinned) return then(refused(pinned.error()));
    scan_definitions(bearer, agent, session, {*definitions, std::move(*pinned)}, then);
  };
  background_of(bearer.services())
      .run<std::vector<std::string>>(agent, size_of(*definitions), fetch, scan);
}

}  // namespace

Answer<void> bind_definition(actors::Log& log, const Limits& limits, const api::Call& call,
                             Action& action) {
  auto* described = std::get_if<ToolCall>(&action);
  if (described == nullptr || call.server.empty()) return {};
  if (call.definition.empty()) {
    tool::bind_to_server(*described, call.server, nullptr);
    return {};
  }
  return keep_definition(log, limits, call.definition).map([&](const tool::Definition& definition) {
    tool::bind_to_server(*described, call.server, &definition);
  });
}

Answer<std::string> show_change(const Bearer& bearer, const AgentName& agent, const ToolCall& call,
                                const std::string& arguments) {
  actors::Log& log = bearer.runtime().log();
  const auto pinned = fetch_definition(log, pin_of(bearer, agent, call.server, call.name));
  const auto changed = fetch_definition(log, call.definition);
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

  const auto kept = std::make_shared<const std::vector<std::string>>(definitions);
  const auto keep = [&log = bearer_.runtime().log(), limits = bearer_.services().limits, kept] {
    return keep_definitions(log, limits, *kept);
  };
  const auto pin = [bearer = bearer_, agent = agent_, id = id_, label = tool::server_label(server),
                    kept, then = std::move(then)](Answer<SeenTools> tools) {
    if (!tools) return then(refused(tools.error()));
    const gate::Define seen{.session = id, .server = label, .tools = std::move(*tools)};
    bearer.submit({{gate_stream(agent), gate::Input{seen}}}, [=](const Answer<Reply>& reply) {
      if (!reply) return then(refused(reply.error()));
      show_definitions(bearer, agent, seen, kept, then);
    });
  };
  background_of(bearer_.services()).run<SeenTools>(agent_, size_of(definitions), keep, pin);
}

}  // namespace tipstaff::capabilities
