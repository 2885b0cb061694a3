// The part of the Person capability that sees and answers questions.
#include <algorithm>

#include "actors/capabilities/lookup.hpp"
#include "actors/capabilities/person.hpp"
#include "kernel/action/action.hpp"
#include "kernel/text/explain.hpp"

namespace tipstaff::capabilities {
namespace {

/// A page ends once its questions may hold this much, so that an agent cannot make the list too
/// large for one message.
constexpr std::size_t page_weight = 8 * mebibyte;

struct OpenApproval {
  const AgentName* agent;
  const Question* question;
  bool approved;
};

std::vector<OpenApproval> open_approvals(const World& world) {
  std::vector<OpenApproval> open;
  for (const auto& [stream, state] : world.approvals) {
    if (state.question) open.push_back({&stream.agent, &*state.question, state.approved});
  }
  return open;
}

api::Pending pending_of(const OpenApproval& open) {
  return {.agent = *open.agent,
          .question = *open.question,
          .summary = summary_of(open.question->action),
          .why = text::explain(*open.question)};
}

/// Approved ones count too, because a person can deny one until it is spent.
Answer<api::Pending> find_question(const World& world, std::string_view typed) {
  const std::vector<OpenApproval> open = open_approvals(world);
  std::vector<std::string_view> ids;
  ids.reserve(open.size());
  for (const OpenApproval& approval : open) {
    ids.emplace_back(approval.question->id.text);
  }
  return find_by_prefix(ids, typed, "open question").map([&](std::size_t at) {
    return pending_of(open[at]);
  });
}

std::size_t weight_of(const Action& action, const Limits& limits) {
  return std::holds_alternative<Command>(action) ? limits.tool_arguments : limits.http_head;
}

std::optional<Digest> kept_content(const Action& action) {
  const auto* request = std::get_if<Request>(&action);
  if (request == nullptr || !request->body) return std::nullopt;
  return request->body->digest;
}

}  // namespace

void Person::approvals(const std::string& after, Then<std::vector<api::Pending>> then) {
  bearer_.show(std::move(then), [&](const World& world) {
    std::vector<OpenApproval> open = open_approvals(world);
    std::erase_if(open, [&](const OpenApproval& one) {
      return one.approved || one.question->id.text <= after;
    });
    std::ranges::sort(open, {}, [](const OpenApproval& one) { return one.question->id; });

    std::vector<api::Pending> page;
    std::size_t weight = 0;
    for (const OpenApproval& one : open) {
      page.push_back(pending_of(one));
      weight += weight_of(one.question->action, bearer_.services().limits);
      if (weight >= page_weight) break;
    }
    return page;
  });
}

void Person::inspect(const std::string& approval, Then<api::Detail> then) {
  bearer_.show(std::move(then), [&](const World& world) -> Answer<api::Detail> {
    auto pending = find_question(world, approval);
    if (!pending) return refused(pending.error());

    api::Detail detail{.pending = std::move(*pending)};
    if (const auto digest = kept_content(detail.pending.question.action)) {
      auto content = bearer_.runtime().log().fetch(*digest);
      if (!content) return refused(RefusalCode::unavailable, content.error());
      detail.content = std::move(*content);
    }
    return detail;
  });
}

void Person::decide(const std::string& approval, const api::Answer& answer,
                    Then<api::Pending> then) {
  auto pending = bearer_.check().and_then([&] { return find_question(bearer_.world(), approval); });
  if (!pending) return then(std::move(pending));

  const approval::Decide decide{.approve = answer.approve, .by = place_};
  bearer_.submit({{approval_stream(pending->agent, pending->question.id), approval::Input{decide}}},
                 on_reply(std::move(then), [pending](const Reply&) { return pending; }));
}

}  // namespace tipstaff::capabilities
