#include "actors/capabilities/scanning.hpp"

#include "actors/capabilities/background.hpp"
#include "actors/ports/classifier.hpp"
#include "kernel/content/notice.hpp"
#include "kernel/scan/hits.hpp"

namespace tipstaff::capabilities {
namespace {

using ScanHits = std::vector<ScanHit>;

std::vector<std::string> placeholder_marks(const Services& services) {
  std::vector<std::string> marks;
  for (const auto& [name, secret] : services.runtime.world().registry.secrets) {
    marks.push_back(services.vault.mark(name));
  }
  return marks;
}

}  // namespace

Scan scan_in(const Reply& reply) {
  const auto* scan = std::get_if<Scan>(&reply);
  return scan == nullptr ? Scan{} : *scan;
}

void scan_inbound(Services& services, const AgentName& agent,
                  const std::shared_ptr<const std::string>& text, Then<InboundFindings> then) {
  auto ask_classifier = [&services, agent, text, then = std::move(then)](Answer<ScanHits> hits) {
    if (!hits) return then(refused(hits.error()));
    if (services.classifier == nullptr) return then(InboundFindings{std::move(*hits)});

    const auto classify = [&services, text, hits, then](const actors::Subscription& turn) {
      services.classifier->classify(text, [hits, then, turn](gate::Opinion opinion) {
        then(InboundFindings{*hits, std::move(opinion)});
      });
    };
    const auto joined = background_of(services).classifier().join(agent, text->size(), classify);
    if (!joined) then(refused(joined.error()));
  };
  background_of(services).run_if_large<ScanHits>(
      agent, text->size(), [text] { return scan::inbound_hits(*text); }, std::move(ask_classifier));
}

void scan_reply(const Bearer& bearer, const AgentName& agent, const SessionId& session,
                std::string reply, Then<api::Screened> then) {
  const auto text = std::make_shared<const std::string>(std::move(reply));
  const auto shown = [text](const Reply& judged) {
    api::Screened screened{.scan = scan_in(judged)};
    screened.notice = content::outbound_notice(screened.scan);
    screened.text = screened.scan.result == ScanResult::block ? screened.notice : *text;
    return screened;
  };

  auto judge = [bearer, agent, session, shown, then = std::move(then)](Answer<ScanHits> hits) {
    if (!hits) return then(refused(hits.error()));
    if (hits->empty()) return then(shown(Done{}));
    bearer.submit({{gate_stream(agent), gate::Input{gate::Screen{session, std::move(*hits)}}}},
                  on_reply(then, shown));
  };
  background_of(bearer.services())
      .run_if_large<ScanHits>(
          agent, text->size(),
          [text, marks = placeholder_marks(bearer.services())] {
            return scan::outbound_hits(*text, marks);
          },
          std::move(judge));
}

}  // namespace tipstaff::capabilities
