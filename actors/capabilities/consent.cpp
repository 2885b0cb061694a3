// The part of the Person capability that answers questions and takes grants back.
#include <algorithm>
#include <queue>
#include <tuple>
#include <unordered_set>

#include "actors/capabilities/definitions.hpp"
#include "actors/capabilities/lookup.hpp"
#include "actors/capabilities/person.hpp"
#include "actors/capabilities/relaunch.hpp"
#include "kernel/action/action.hpp"
#include "kernel/approval/scope.hpp"
#include "kernel/text/explain.hpp"

namespace tipstaff::capabilities {
namespace {

/// A page ends once its questions may hold this much, so that an agent cannot make the list too
/// large for one message.
constexpr std::size_t page_weight = 8 * mebibyte;

constexpr std::size_t most_summaries = 4096;

struct OpenApproval {
  const AgentName* agent;
  const Question* question;
  bool approved;
};

/// Visits the open approvals in the order of their ids, from `first` on, until `visit` says false.
/// Each agent's are in that order already, so the work does not grow with those that are passed
/// over.
template <class Visit>
void visit_approvals(const World& world, std::string_view first, const Visit& visit) {
  using Place = ByStream<approval::State>::const_iterator;
  const auto later = [](Place left, Place right) { return left->first.id > right->first.id; };
  std::priority_queue<Place, std::vector<Place>, decltype(later)> heads{later};
  const auto offer = [&](Place place, const AgentName& agent) {
    if (place != world.approvals.end() && place->first.agent == agent) heads.push(place);
  };

  for (auto place = world.approvals.begin(); place != world.approvals.end();) {
    const AgentName& agent = place->first.agent;
    offer(world.approvals.lower_bound(approval_stream(agent, {std::string{first}})), agent);
    place = world.approvals.lower_bound(approval_stream({agent.text + '\0'}, {}));
  }

  while (!heads.empty()) {
    const Place head = heads.top();
    heads.pop();
    const auto& [stream, state] = *head;
    if (state.question && !visit({&stream.agent, &*state.question, state.approved})) return;
    offer(std::next(head), stream.agent);
  }
}

/// Large arguments are not read for a line that would show only their start.
std::string summary_with_arguments(Services& services, const Question& question) {
  const auto* call = std::get_if<ToolCall>(&question.action);
  if (call == nullptr || call->size > 64 * kibibyte) return summary_of(question.action);

  auto& known = services.summaries;
  if (const auto found = known.find(question.digest); found != known.end()) return found->second;
  if (known.size() >= most_summaries) known.clear();

  const auto arguments = services.runtime.log().fetch(call->arguments).value_or(std::nullopt);
  return known[question.digest] = summary_of(question.action, arguments.value_or(""));
}

api::Pending pending_of(Services& services, const OpenApproval& open) {
  const gate::Gate* gate = find_gate(services.runtime.world(), *open.agent);
  const auto* asked = gate == nullptr ? nullptr : gate::find_question(*gate, open.question->id);
  return {.agent = *open.agent,
          .question = *open.question,
          .summary = summary_with_arguments(services, *open.question),
          .why = text::explain(*open.question),
          .scopes = approval::scopes_for(*open.question),
          .reruns = asked != nullptr && asked->origin && reruns(*asked->origin, *open.question)};
}

/// Approved ones count too, because a person can deny one until it is spent.
Answer<api::Pending> find_question(Services& services, std::string_view typed) {
  std::vector<OpenApproval> open;
  std::vector<std::string_view> ids;
  visit_approvals(services.runtime.world(), typed, [&](OpenApproval one) {
    if (!one.question->id.text.starts_with(typed)) return false;
    open.push_back(one);
    ids.emplace_back(one.question->id.text);
    return true;
  });
  return find_by_prefix(ids, typed, "open question").map([&](std::size_t at) {
    return pending_of(services, open[at]);
  });
}

std::size_t weight_of(const Action& action, const Limits& limits) {
  return std::holds_alternative<Command>(action) ? longest_command : limits.http_head;
}

std::vector<api::HeldGrant> grants_in_force(const World& world, Instant now) {
  std::vector<api::HeldGrant> held;
  for (const auto& [stream, gate] : world.gates) {
    for (const auto& [id, grant] : gate.grants) {
      if (now >= grant.expires) continue;
      held.push_back({stream.agent, grant, approval::describe(grant.access)});
    }
  }
  std::ranges::stable_sort(held, {}, [](const api::HeldGrant& one) { return one.grant.given; });
  return held;
}

Answer<api::HeldGrant> find_grant(const World& world, std::string_view typed, Instant now) {
  const std::vector<api::HeldGrant> held = grants_in_force(world, now);
  std::vector<std::string_view> ids;
  ids.reserve(held.size());
  for (const api::HeldGrant& one : held) {
    ids.emplace_back(one.grant.id.text);
  }
  return find_by_prefix(ids, typed, "grant").map([&](std::size_t at) { return held[at]; });
}

}  // namespace

void Person::approvals(const std::string& after, Then<std::vector<api::Pending>> then) {
  bearer_.show(std::move(then), [&](const World& world) {
    std::vector<api::Pending> page;
    std::size_t weight = 0;
    visit_approvals(world, after, [&](OpenApproval one) {
      if (one.approved || one.question->id.text == after) return true;
      page.push_back(pending_of(bearer_.services(), one));
      weight += weight_of(one.question->action, bearer_.services().limits);
      return weight < page_weight;
    });
    return page;
  });
}

void Person::foremost(std::size_t most, const std::vector<std::string>& known,
                      Then<Foremost> then) {
  bearer_.show(std::move(then), [&](const World& world) {
    struct Ranked {
      std::pair<bool, Instant> rank;
      OpenApproval open;
      bool is_known;
    };
    const auto order = [](const Ranked& one) { return std::tie(one.rank, one.open.question->id); };
    std::unordered_set<std::string_view> gone{known.begin(), known.end()};
    Foremost foremost;

    // A heap, with the one to give up first on top.
    std::vector<Ranked> first;
    for (const auto& [stream, state] : world.approvals) {
      if (!state.question || state.approved) continue;
      ++foremost.waiting;
      first.push_back({{state.question->parked, state.question->asked},
                       {&stream.agent, &*state.question, false},
                       gone.erase(stream.id) > 0});
      std::ranges::push_heap(first, {}, order);
      if (first.size() <= most) continue;
      std::ranges::pop_heap(first, {}, order);
      first.pop_back();
    }

    foremost.gone.assign(gone.begin(), gone.end());
    std::ranges::sort_heap(first, {}, order);
    for (const Ranked& one : first) {
      if (!one.is_known) foremost.fresh.push_back(pending_of(bearer_.services(), one.open));
    }
    return foremost;
  });
}

void Person::inspect(const std::string& approval, Then<api::Detail> then) {
  bearer_.show(std::move(then), [&](const World&) -> Answer<api::Detail> {
    auto pending = find_question(bearer_.services(), approval);
    if (!pending) return refused(pending.error());

    api::Detail detail{.pending = std::move(*pending)};
    if (const auto digest = content_of(detail.pending.question.action)) {
      auto content = bearer_.runtime().log().fetch(*digest);
      if (!content) return refused(RefusalCode::unavailable, content.error());
      detail.content = std::move(*content);
    }

    const Question& question = detail.pending.question;
    if (std::ranges::count(question.reasons, Reason::changed_tool) > 0) {
      auto change = show_change(bearer_, detail.pending.agent, std::get<ToolCall>(question.action),
                                detail.content.value_or("null"));
      if (!change) return refused(change.error());
      detail.content = std::move(*change);
    }
    return detail;
  });
}

void Person::decide(const std::string& approval, const api::Answer& answer,
                    Then<api::Pending> then) {
  auto pending =
      bearer_.check().and_then([&] { return find_question(bearer_.services(), approval); });
  if (!pending) return then(std::move(pending));

  const approval::Decide decide{.approve = answer.approve, .by = place_, .scope = answer.scope};
  bearer_.submit({{approval_stream(pending->agent, pending->question.id), approval::Input{decide}}},
                 on_reply(std::move(then), [pending](const Reply&) { return pending; }));
}

void Person::grants(Then<std::vector<api::HeldGrant>> then) {
  const Instant now = bearer_.runtime().loop().now();
  bearer_.show(std::move(then), [&](const World& world) { return grants_in_force(world, now); });
}

void Person::revoke(const std::string& grant, Then<api::HeldGrant> then) {
  const Instant now = bearer_.runtime().loop().now();
  auto held = bearer_.check().and_then([&] { return find_grant(bearer_.world(), grant, now); });
  if (!held) return then(std::move(held));

  bearer_.submit({{gate_stream(held->agent), gate::Input{gate::Revoke{held->grant.id}}}},
                 on_reply(std::move(then), [held](const Reply&) { return held; }));
}

}  // namespace tipstaff::capabilities
