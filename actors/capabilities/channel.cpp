#include "actors/capabilities/channel.hpp"

#include <fmt/core.h>

#include "actors/capabilities/token.hpp"
#include "kernel/base/id.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/content/canary.hpp"
#include "kernel/content/inbound.hpp"

namespace tipstaff::capabilities {

void Channel::deliver(const SessionId& session, const std::string& source, Trust trust,
                      const std::string& text, Then<api::Content> then) {
  if (session.text.size() != id_length) {
    return then(refused(RefusalCode::unknown, "this agent has no such session"));
  }

  const Digest random = random_digest();
  const std::string canary =
      content::mint_canary(bytes_of(random).substr(0, content::canary_entropy));
  receive(bearer_, agent_, {session, Principal::channel, source, trust, text, canary},
          std::move(then));
}

void receive(const Bearer& bearer, const AgentName& agent, const Arrival& arrival,
             Then<api::Content> then) {
  if (const std::size_t most = bearer.services().limits.tool_arguments;
      arrival.text.size() > most) {
    return then(refused(RefusalCode::over_limit,
                        fmt::format("the text is over {} bytes (limits.tool_arguments)", most)));
  }

  Tag tag{std::string{arrival.source}, arrival.trust, bearer.runtime().loop().now()};
  auto [input, text] =
      content::admit(arrival.session, arrival.by, tag, arrival.text, arrival.canary);
  tag.source = input.source;

  const auto admitted = std::make_shared<api::Content>(api::Content{tag, std::move(text)});
  bearer.submit(
      {{gate_stream(agent), gate::Input{std::move(input)}}},
      on_reply(std::move(then), [admitted](const Reply&) { return std::move(*admitted); }));
}

}  // namespace tipstaff::capabilities
