#include "actors/capabilities/channel.hpp"

#include <fmt/core.h>

#include "actors/capabilities/background.hpp"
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

Then<InboundFindings> record_arrival(const Bearer& bearer, const AgentName& agent, Tag tag,
                                     content::Inbound inbound, const Then<api::Content>& then) {
  tag.source = inbound.input.source;
  const auto admitted = std::make_shared<api::Content>(api::Content{tag, std::move(inbound.text)});
  return [bearer, agent, input = std::move(inbound.input), admitted,
          then](Answer<InboundFindings> found) mutable {
    if (!found) return then(refused(found.error()));
    input.hits = std::move(found->hits);
    input.opinion = std::move(found->opinion);
    bearer.submit({{gate_stream(agent), gate::Input{input}}},
                  on_reply(then, [admitted](const Reply& reply) {
                    return as_scanned(std::move(*admitted), scan_in(reply));
                  }));
  };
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

Answer<void> check_text_size(const Services& services, std::string_view text) {
  const std::size_t most = services.limits.tool_arguments;
  if (text.size() <= most) return {};
  return refused(RefusalCode::over_limit,
                 fmt::format("the text is over {} bytes (limits.tool_arguments)", most));
}

void receive(const Bearer& bearer, const AgentName& agent, const Arrival& arrival,
             Then<api::Content> then) {
  // No work is done, and the text is not sent to a classifier, for a token that has been revoked.
  Services& services = bearer.services();
  const auto valid =
      bearer.check().and_then([&] { return check_text_size(services, arrival.text); });
  if (!valid) return then(refused(valid.error()));

  const Tag tag{std::string{arrival.source}, arrival.trust, bearer.runtime().loop().now()};
  const auto text = std::make_shared<const std::string>(arrival.text);
  auto admit = [session = arrival.session, by = arrival.by, tag, text,
                canary = std::string{arrival.canary}] {
    return content::admit(session, by, tag, *text, canary);
  };
  auto scan = [bearer, agent, tag, text, then = std::move(then)](Answer<content::Inbound> inbound) {
    if (!inbound) return then(refused(inbound.error()));
    const auto record = record_arrival(bearer, agent, tag, std::move(*inbound), then);
    if (tag.trust != Trust::external) return record(InboundFindings{});
    scan_inbound(bearer.services(), agent, text, record);
  };
  background_of(services).run_if_large<content::Inbound>(agent, text->size(), std::move(admit),
                                                         std::move(scan));
}

}  // namespace tipstaff::capabilities
