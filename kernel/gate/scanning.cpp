// What becomes of content in which a scanner or the outside classifier has found something.
#include <algorithm>

#include "kernel/gate/parts.hpp"

namespace tipstaff::gate {
namespace {

void weigh(Scan& scan, ScanHit hit, ScanResult result) {
  if (result == ScanResult::pass) return;
  scan.result = std::max(scan.result, result);
  scan.hits.push_back(std::move(hit));
}

Scan under_policy(const Gate& gate, const Session& session, const std::vector<ScanHit>& hits) {
  const auto policy = policy_of(gate, session);
  const auto treatment = [&](Concern concern) {
    if (!policy) return ScanResult::block;
    if (concern == Concern::secret) return policy->content.secrets;
    return concern == Concern::personal ? policy->content.personal : policy->content.injection;
  };

  Scan scan;
  for (const ScanHit& hit : hits) {
    weigh(scan, hit, treatment(hit.concern));
  }
  return scan;
}

void conclude_scan(const Session& session, Scan scan, Step& step) {
  if (scan.result == ScanResult::pass) return;
  step.record(ContentScanned{session.id, scan});
  step.reply(std::move(scan));
}

}  // namespace

void judge_arrival(const Gate& gate, const Session& session, const Receive& input, Step& step) {
  Scan scan = under_policy(gate, session, input.hits);
  if (const std::optional<Opinion>& opinion = input.opinion) {
    if (!opinion->failure.empty()) {
      weigh(scan, {Concern::unscreened, "injection-screen"}, opinion->when_down);
    }
    if (opinion->injection) {
      weigh(scan, {Concern::classifier, "injection-screen"}, opinion->when_injection);
    }
  }
  conclude_scan(session, std::move(scan), step);
}

void on(const Gate& gate, const Screen& input, Step& step) {
  const Session* session = require_session(gate, input.session, step);
  if (session != nullptr) conclude_scan(*session, under_policy(gate, *session, input.hits), step);
}

}  // namespace tipstaff::gate
