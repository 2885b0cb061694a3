#include "kernel/machine/subjects.hpp"

#include <algorithm>

#include "kernel/base/overloaded.hpp"
#include "kernel/machine/leaves.hpp"

namespace tipstaff {

std::vector<std::string_view> subjects_of(const Record& record) {
  std::vector<std::string_view> ids;
  const auto add = [&](const std::string& id) {
    if (!id.empty() && std::ranges::find(ids, id) == ids.end()) ids.emplace_back(id);
  };

  if (record.stream.machine != Machine::lease) add(record.stream.id);
  if (const auto* verdict = std::get_if<Verdict>(&record.result.reply)) add(verdict->attempt.text);
  for (const Notice& notice : record.result.notices) {
    if (const auto* verdict = std::get_if<Verdict>(&notice.content)) add(verdict->attempt.text);
  }
  if (const auto* finish = as<gate::Finish>(record.input)) add(finish->attempt.text);
  if (const auto* judge = as<gate::Judge>(record.input)) {
    if (const auto* use = std::get_if<SecretUse>(&judge->action)) add(use->request.text);
  }

  const auto add_event = Overloaded{
      [&](const gate::SessionOpened& opened) { add(opened.session.id.text); },
      [&](const gate::TaintRaised& raised) {
        add(raised.lease.session.text);
        add(raised.lease.id.text);
      },
      [&](const gate::UntrustedSeen& seen) { add(seen.session.text); },
      [&](const gate::QuestionAsked& asked) { add(asked.question.id.text); },
      [&](const gate::WaiterJoined& joined) {
        add(joined.waiter.attempt.text);
        add(joined.waiter.approval.text);
      },
      [&](const gate::WorkInterrupted& work) { add(work.attempt.text); },
      [&](const gate::GrantGiven& given) { add(given.grant.id.text); },
      [&](const gate::GrantRevoked& revoked) { add(revoked.grant.text); },
      [&](const gate::GrantEnded& ended) { add(ended.grant.text); },
      [](const auto&) {},
  };
  for (const Event& event : record.result.events) {
    visit_leaf(event, add_event);
  }
  return ids;
}

}  // namespace tipstaff
