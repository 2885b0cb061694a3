#include "actors/capabilities/permit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/capabilities/session.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::capabilities {
namespace {

constexpr std::size_t longest_reported_detail = 1000;

/// Empty for success.
std::string failure_in(const Exit& exit) {
  if (exit.ending == Ending::exited && exit.status == 0) return {};
  std::string words = fmt::format("{} with status {}", name_of(exit.ending), exit.status);
  if (!exit.detail.empty()) words += ": " + text::printable(exit.detail, longest_reported_detail);
  return words;
}

}  // namespace

void Session::permit(const api::Call& call, const ApprovalId& approval, Then<Permitted> then) {
  auto give = [bearer = bearer_, agent = agent_,
               then = std::move(then)](Answer<api::Ruling> ruled) {
    if (!ruled) return then(refused(ruled.error()));

    Permitted permitted{.ruling = std::move(*ruled)};
    if (const Verdict& verdict = permitted.ruling.verdict; verdict.outcome == Outcome::allow) {
      permitted.permit = share<Permit>(bearer.services(), bearer, agent, verdict.attempt);
    }
    then(std::move(permitted));
  };
  if (approval == ApprovalId{}) return ask(call, std::move(give));
  spend(approval, call, std::move(give));
}

Permit::Permit(const Bearer& bearer, AgentName agent, AttemptId attempt)
    : bearer_{bearer},
      agent_{std::move(agent)},
      attempt_{std::move(attempt)},
      given_{bearer.runtime().loop().now()} {}

Permit::~Permit() {
  // Work that spent an approval must not count as done. The gate records it as interrupted.
  const gate::Gate* gate = find_gate(bearer_.world(), agent_);
  if (reported_ || gate == nullptr || gate->work.contains(attempt_)) return;

  const gate::Finish finish{
      .attempt = attempt_, .duration = age(), .failure = "the harness reported no result"};
  bearer_.runtime().submit(gate_stream(agent_), gate::Input{finish});
}

void Permit::report(const Exit& exit, std::uint64_t output_size, Then<void> then) {
  if (const auto allowed = bearer_.check(); !allowed) return then(allowed);
  if (std::exchange(reported_, true)) {
    return then(refused(RefusalCode::conflict, "this call has been reported already"));
  }

  const gate::Finish finish{.attempt = attempt_,
                            .bytes_received = output_size,
                            .duration = age(),
                            .failure = failure_in(exit)};
  bearer_.tell(gate_stream(agent_), gate::Input{finish}, std::move(then));
}

Duration Permit::age() const {
  return std::max<Duration>(bearer_.runtime().loop().now() - given_, Duration{});
}

}  // namespace tipstaff::capabilities
