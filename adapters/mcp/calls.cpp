// A tool call's way from the client to the server.
#include <fmt/core.h>

#include <algorithm>

#include "adapters/mcp/gateway.hpp"
#include "kernel/action/canonical_json.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::mcp {
namespace {

constexpr std::chrono::seconds progress_interval{5};
constexpr unsigned most_pages = 100;

Message held_message(const std::string& text) {
  return JsonView::parse(text).and_then(read_message).value();
}

std::string undecided(const api::Call& call, const Refusal& refusal) {
  return fmt::format("tipstaff: denied call {}\n  Tipstaff could not decide: {}\n",
                     text::printable(call.tool, 200), refusal.message);
}

}  // namespace

void Gateway::hold(const Message& request) {
  const auto held = held_.insert(
      held_.end(), {.id = request.id,
                    .text = std::string{request.whole.raw()},
                    .call = {.tool = request.params["name"].string(),
                             .arguments = std::string{request.params["arguments"].raw()},
                             .server = options_.server}});
  if (!catalogue_.definition_of(held->call.tool).empty()) return judge(held);

  // A client that kept the list from an earlier run need not ask for it again.
  if (!listing_.empty()) return;
  pages_ = 0;
  list_tools(*held, {});
}

void Gateway::list_tools(const Held& held, const JsonView& cursor) {
  do {
    listing_ = fmt::format(R"("tipstaff-{}")", ++lists_made_);
  } while (open_.contains(listing_));
  to_.server(list_request(listing_, held_message(held.text), cursor));
}

void Gateway::take_own_list(const Message& response) {
  listing_.clear();
  auto learnt = catalogue_.learn(response);

  // Without its definition a tool would lose its annotations, or seem to have changed. The server's
  // words have not been scanned, so the model does not get them.
  if (response.error) {
    to_.person(fmt::format("tipstaff: the server did not list its tools: {}\n",
                           text::printable(response.error["message"].string(), 1000)));
    learnt = refused(RefusalCode::unavailable,
                     "the server did not list its tools. The client's log of it says why");
  }

  const JsonView cursor = response.result["nextCursor"];
  if (learnt && cursor.is_string() && !held_.empty() && ++pages_ < most_pages) {
    return list_tools(held_.front(), cursor);
  }
  for (auto next = held_.begin(); next != held_.end();) {
    const auto held = next++;
    if (held->asked) continue;
    if (learnt) {
      judge(held);
    } else {
      refuse(held, undecided(held->call, learnt.error()));
    }
  }
}

void Gateway::judge(HeldCall held) {
  held->call.definition = catalogue_.definition_of(held->call.tool);
  heed(held, gate_.ask(held->call));
}

void Gateway::attend() {
  for (auto next = held_.begin(); next != held_.end();) {
    const auto held = next++;
    if (!held->asked) continue;

    // An approval is for the definition that the person saw.
    const std::string listed = catalogue_.definition_of(held->call.tool);
    if (!listed.empty()) held->call.definition = listed;
    heed(held, gate_.follow(held->call, *held->asked, Duration{1}));
  }
}

void Gateway::heed(HeldCall held, const Answer<api::Ruling>& ruling) {
  if (!ruling) return refuse(held, undecided(held->call, ruling.error()));

  const Verdict& verdict = ruling->verdict;
  if (verdict.outcome == Outcome::ask) {
    if (!held->asked) to_.person(ruling->explanation);
    held->asked = *ruling;
    return tell_progress(*held);
  }
  if (verdict.outcome != Outcome::allow) return refuse(held, ruling->explanation);

  Open& open = open_.at(held->id);
  if (verdict.reason == Reason::approved) open.attempt = verdict.attempt;
  to_.server(held->text);
  held_.erase(held);

  // The client still has the stand-in. A stateless one hears only of what it has subscribed to.
  if (std::ranges::count(verdict.asked, Reason::changed_tool) > 0 && !open.asked.stateless) {
    to_.client(R"({"jsonrpc":"2.0","method":"notifications/tools/list_changed"})");
  }
}

void Gateway::tell_progress(Held& held) {
  const auto now = std::chrono::steady_clock::now();
  if (now < held.next_progress) return;
  held.next_progress = now + progress_interval;

  const JsonView token = held_message(held.text).params["_meta"]["progressToken"];
  if (!token) return;

  // Progress must only rise, so this stays below the server's own first step.
  to_.client(fmt::format(R"({{"jsonrpc":"2.0","method":"notifications/progress","params":)"
                         R"({{"progressToken":{},"progress":{}e-9,"message":{}}}}})",
                         token.raw(), ++held.progress, json_string(held.asked->explanation)));
}

void Gateway::refuse(HeldCall held, const std::string& why) {
  to_.client(tool_error(held->id, why, open_.at(held->id).asked.stateless));
  open_.erase(held->id);
  held_.erase(held);
}

void Gateway::drop(HeldCall held) {
  const auto question_of = [](const Held& one) {
    return one.asked ? one.asked->verdict.approval : std::nullopt;
  };
  const std::optional<ApprovalId> question = question_of(*held);
  open_.erase(held->id);
  held_.erase(held);

  // Identical calls share a question. One that cannot be withdrawn expires.
  if (question && std::ranges::count(held_, question, question_of) == 0) {
    std::ignore = gate_.withdraw(*question);
  }
}

void Gateway::withdraw_questions() {
  for (auto next = held_.begin(); next != held_.end();) {
    const auto held = next++;
    if (!held->asked) continue;
    to_.client(tool_error(held->id,
                          held->asked->explanation + "  The client left, so it was withdrawn.\n",
                          open_.at(held->id).asked.stateless));
    drop(held);
  }
}

}  // namespace tipstaff::mcp
