#include "adapters/console/routes.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <span>

#include <boost/json/array.hpp>
#include <boost/json/value.hpp>

#include "adapters/console/browser_routes.hpp"
#include "adapters/console/views.hpp"
#include "kernel/approval/scope.hpp"
#include "kernel/render/record.hpp"
#include "kernel/text/ascii.hpp"

namespace tipstaff::console {
namespace {

using capabilities::Person;

constexpr std::size_t denials_per_turn = 50;

/// A page gets the further questions as these are answered.
constexpr std::size_t most_listed = 2000;

template <class Item>
json::array views_of(const std::vector<Item>& items) {
  json::array views;
  for (const Item& item : items) {
    views.emplace_back(view_of(item));
  }
  return views;
}

template <class Item>
WebResponse reply_with_list(const Answer<std::vector<Item>>& items) {
  if (!items) return reply_with(items.error());
  return reply_with(json::object{{"items", views_of(*items)}});
}

template <class Value>
WebResponse reply_with_nothing(const Answer<Value>& answer) {
  return answer ? WebResponse{} : reply_with(answer.error());
}

io::Task<WebResponse> await_changes(const Visit& visit) {
  const auto version = [&](std::string_view list) {
    return visit.given.number(list).value_or(UINT64_MAX);
  };
  const Versions seen{.questions = version("questions"),
                      .grants = version("grants"),
                      .sessions = version("sessions"),
                      .history = visit.given.number("history")};
  const Versions latest = co_await visit.changes.after(seen);

  co_return reply_with(json::object{{"questions", latest.questions},
                                    {"grants", latest.grants},
                                    {"sessions", latest.sessions},
                                    {"history", latest.history.value_or(0)},
                                    {"now", milliseconds_of(visit.runtime.loop().now())},
                                    {"outage", visit.runtime.outage().value_or("")}});
}

/// Gives only the difference from the questions that the page already has.
io::Task<WebResponse> list_questions(const Visit& visit) {
  const std::vector<std::string> known = visit.given.texts("known");
  const auto change =
      co_await call<capabilities::Foremost>(visit.person, &Person::foremost, most_listed, known);
  if (!change) co_return reply_with(change.error());

  co_return reply_with(json::object{{"fresh", views_of(change->fresh)},
                                    {"gone", json::array(change->gone.begin(), change->gone.end())},
                                    {"waiting", change->waiting}});
}

io::Task<WebResponse> show_question(const Visit& visit) {
  const auto detail =
      co_await call<api::Detail>(visit.person, &Person::inspect, visit.given.text("id"));
  co_return detail ? reply_with(view_of(*detail)) : reply_with(detail.error());
}

io::Task<WebResponse> approve_question(const Visit& visit) {
  const auto scope = approval::parse_scope(visit.given.text("scope"));
  if (!scope) co_return problem(HttpStatus::bad_request, "scope: " + scope.error());

  const api::Answer answer{.approve = true, .scope = *scope};
  co_return reply_with_nothing(
      co_await call<api::Pending>(visit.person, &Person::decide, visit.given.text("id"), answer));
}

/// It takes ids rather than a host, so that it denies only what the person was shown.
io::Task<WebResponse> deny_questions(const Visit& visit) {
  const std::vector<std::string> ids = visit.given.texts("ids");
  if (ids.empty()) co_return problem(HttpStatus::bad_request, "ids: name at least one question");

  std::deque<io::Pending<Answer<api::Pending>>> answers;
  for (const std::string& id : ids) {
    visit.person.decide(id, api::Answer{.approve = false}, answers.emplace_back().setter());
    if (answers.size() % denials_per_turn == 0) co_await io::yield(visit.runtime.loop());
  }

  // One that has just ended is no reason to report the others as not denied.
  std::size_t denied = 0;
  Refusal refusal;
  for (auto& pending : answers) {
    const Answer<api::Pending> answer = co_await pending.get();
    if (answer) {
      ++denied;
      continue;
    }
    refusal = answer.error();
    if (refusal.code == RefusalCode::unavailable) co_return reply_with(refusal);
  }
  co_return denied > 0 ? reply_with(json::object{{"denied", denied}}) : reply_with(refusal);
}

io::Task<WebResponse> supply_secret(const Visit& visit) {
  co_return reply_with_nothing(co_await call<void>(
      visit.person, &Person::supply_secret, visit.given.text("id"), visit.given.text("value")));
}

io::Task<WebResponse> list_grants(const Visit& visit) {
  co_return reply_with_list(
      co_await call<std::vector<api::HeldGrant>>(visit.person, &Person::grants));
}

io::Task<WebResponse> revoke_grant(const Visit& visit) {
  co_return reply_with_nothing(
      co_await call<api::HeldGrant>(visit.person, &Person::revoke, visit.given.text("id")));
}

io::Task<WebResponse> list_sessions(const Visit& visit) {
  co_return reply_with_list(
      co_await call<std::vector<api::SessionState>>(visit.person, &Person::sessions));
}

io::Task<WebResponse> search_history(const Visit& visit) {
  HistoryQuery query{.after = visit.given.number("after").value_or(0),
                     .before = visit.given.number("before").value_or(0),
                     .kinds = visit.given.texts("kinds"),
                     .words = visit.given.texts("words")};
  std::ranges::transform(query.words, query.words.begin(), text::lower_case);

  const auto auditor = visit.person.auditor();
  const auto page = co_await visit.history.search(*auditor, query);
  if (!page) co_return reply_with(page.error());
  co_return reply_with(json::object{{"items", views_of(page->entries)},
                                    {"newest", page->newest},
                                    {"resume", page->resume},
                                    {"archived", auditor->where_archived()}});
}

io::Task<WebResponse> show_record(const Visit& visit) {
  const std::uint64_t seq = visit.given.number("seq").value_or(0);
  const auto auditor = visit.person.auditor();
  const auto records =
      co_await call<std::vector<Record>>(*auditor, &capabilities::Auditor::read, seq, false);
  if (!records) co_return reply_with(records.error());

  if (records->empty() || records->front().seq != seq) {
    co_return problem(HttpStatus::not_found, "there is no such record");
  }
  co_return reply_with(json::object{{"json", render::json(records->front())}});
}

constexpr auto routes = std::to_array<std::pair<std::string_view, Route>>({
    {"/api/changes", await_changes},
    {"/api/questions", list_questions},
    {"/api/question", show_question},
    {"/api/approve", approve_question},
    {"/api/deny", deny_questions},
    {"/api/secret", supply_secret},
    {"/api/grants", list_grants},
    {"/api/revoke", revoke_grant},
    {"/api/sessions", list_sessions},
    {"/api/history", search_history},
    {"/api/record", show_record},
});

}  // namespace

Route find_route(std::string_view path) {
  const auto* found = std::ranges::find(routes, path, [](const auto& one) { return one.first; });
  return found != routes.end() ? found->second : find_browser_route(path);
}

}  // namespace tipstaff::console
