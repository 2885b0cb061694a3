// timeline, why, state, what-if and report.
#include <fmt/core.h>

#include <algorithm>

#include "adapters/store/snapshot.hpp"
#include "kernel/text/printable.hpp"
#include "replay/incident.hpp"
#include "replay/state.hpp"
#include "replay/what_if.hpp"
#include "replay/why.hpp"
#include "tools/cli/policy_file.hpp"
#include "tools/replay/console.hpp"

namespace tipstaff::replay {
namespace {

Result<Filter> filter_in(const Invocation& given) {
  Filter filter{.agent = given.agent, .session = given.session, .tool = given.tool};
  for (const Outcome outcome : {Outcome::allow, Outcome::deny, Outcome::ask}) {
    if (name_of(outcome) == given.verdict) filter.verdict = outcome;
  }
  if (given.host.empty()) return filter;

  const auto host = parse_host_filter(given.host);
  if (!host) return failure("--host: " + host.error());
  filter.host = *host;
  return filter;
}

template <class Answer>
void print_answer(const Invocation& given, const Answer& answer) {
  fmt::print("{}", given.json ? to_json(answer) + "\n" : to_text(answer));
}

}  // namespace

Result<int> run_timeline(const Invocation& given) {
  const auto filter = filter_in(given);
  if (!filter) return failure(filter.error());
  const store::Reader log = open_log(given);
  const auto range = range_in(log, given);
  if (!range) return failure(range.error());

  bool any = false;
  timeline(log, *range, *filter, progress_beside_output(given), [&](const Entry& entry) {
    fmt::print("{}\n", given.json ? to_json(entry) : to_text(entry));
    any = true;
  });
  if (!any && !given.json) fmt::print(stderr, "Nothing in the log matches.\n");
  return 0;
}

Result<int> run_why(const Invocation& given) {
  const store::Reader log = open_log(given);
  return why(log, given.ids.at(0)).map([&](const Chain& chain) {
    print_answer(given, chain);
    mention_archive(log);
    return 0;
  });
}

Result<int> run_state(const Invocation& given) {
  const auto at = moment_in("--at", given.at.empty() ? "now" : given.at);
  if (!at) return failure(at.error());
  const store::Reader log = open_log(given);

  const std::uint64_t last = log.last_seq();
  const Moment moment = at->value();
  if (const auto* seq = std::get_if<std::uint64_t>(&moment); seq != nullptr && *seq > last) {
    return failure(fmt::format("--at: there is no record {}, as the log ends at {}", *seq, last));
  }

  // The log's time may be ahead of this machine's clock.
  const History history =
      store::history_at(log, given.at.empty() ? last : last_seq_at(log, moment));
  const auto* time = std::get_if<Instant>(&moment);
  const Instant now = time == nullptr ? history.time : std::max(*time, history.time);
  fmt::print("{}", given.json ? state_json(history, now, given.agent) + "\n"
                              : state_text(history, now, given.agent));
  return 0;
}

Result<int> run_what_if(const Invocation& given) {
  const auto policy = cli::load_policy(given.policy);
  if (!policy) return failure(policy.error());
  const store::Reader log = open_log(given);
  const auto range = range_in(log, given);
  if (!range) return failure(range.error());

  const WhatIf result = what_if(log, *policy, given.agent, *range, progress_meter(given));

  // A mistyped name must not pass for a policy that loosens nothing.
  if (result.attempts == 0 && !given.agent.empty()) {
    return failure(
        fmt::format("the log has no attempt by the agent {} to judge", text::quote(given.agent)));
  }
  print_answer(given, result);
  return given.fail_if_looser && result.may_be_looser() ? status_looser : 0;
}

Result<int> run_report(const Invocation& given) {
  const store::Reader log = open_log(given);
  const auto range = range_in(log, given);
  if (!range) return failure(range.error());

  const Incident incident = gather_incident(
      log, *range, {.agent = given.agent, .session = given.session}, progress_meter(given));
  const auto written = write_output(log, given.output, [&](std::ostream& out) {
    out << to_html(incident);
    return Result<void>{};
  });
  if (!written) return failure(written.error());
  if (!incident.verification) return failure(incident.verification.error());

  const Integrity integrity = incident.verification->integrity();
  if (integrity != Integrity::intact) fmt::print(stderr, "{}", to_text(*incident.verification));
  return static_cast<int>(integrity);
}

}  // namespace tipstaff::replay
