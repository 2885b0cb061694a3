#include "actors/capabilities/channel.hpp"

#include <fmt/core.h>

#include "actors/capabilities/scanning.hpp"
#include "actors/capabilities/token.hpp"
#include "kernel/base/id.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/content/canary.hpp"
#include "kernel/content/inbound.hpp"
#include "kernel/content/notice.hpp"

namespace tipstaff::capabilities {
namespace {

api::Content as_scanned(api::Content content, Scan scan) {
  content.notice = content::inbound_notice(scan);
  if (scan.result == ScanResult::block) content.text = content.notice;
  if (scan.result == ScanResult::flag) content.text.insert(0, content.notice + "\n");
  content.scan = std::move(scan);
  return content;
}

}  // namespace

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
  auto record = [bearer, agent, input = std::move(input), admitted,
                 then = std::move(then)](Answer<InboundFindings> found) mutable {
    if (!found) return then(refused(found.error()));
    input.hits = std::move(found->hits);
    input.opinion = std::move(found->opinion);
    bearer.submit({{gate_stream(agent), gate::Input{input}}},
                  on_reply(then, [admitted](const Reply& reply) {
                    return as_scanned(std::move(*admitted), scan_in(reply));
                  }));
  };
  if (arrival.trust != Trust::external) return record(InboundFindings{});

  // The text is not sent to a classifier for a token that has been revoked.
  if (const auto allowed = bearer.check(); !allowed) return record(refused(allowed.error()));
  scan_inbound(bearer.services(), std::make_shared<const std::string>(arrival.text),
               std::move(record));
}

}  // namespace tipstaff::capabilities
