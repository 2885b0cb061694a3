#include "replay/entry.hpp"

#include <fmt/core.h>

#include <array>

#include "kernel/action/action.hpp"
#include "kernel/text/explain.hpp"
#include "kernel/text/printable.hpp"
#include "replay/json.hpp"

namespace tipstaff::replay {
namespace {

std::string outcome_words(const gate::Finish& finish) {
  std::string words = finish.status == 0 ? "" : fmt::format("status {}, ", finish.status);
  words += fmt::format("{} bytes sent, {} received, in {}", finish.bytes_sent,
                       finish.bytes_received, text::format_duration(finish.duration));
  if (!finish.failure.empty()) words += "; " + text::printable(finish.failure);
  return words;
}

}  // namespace

std::string_view name_of(Topic topic) {
  constexpr auto names =
      std::to_array<std::string_view>({"verdict", "outcome", "question", "answer", "grant", "taint",
                                       "content", "session", "exec", "policy", "other"});
  return names.at(static_cast<std::size_t>(topic));
}

const Host* host_of(const Action& action) {
  if (const auto* request = std::get_if<Request>(&action)) return &request->host;
  if (const auto* connection = std::get_if<Connection>(&action)) return &connection->host;
  if (const auto* use = std::get_if<SecretUse>(&action)) return &use->host;
  return nullptr;
}

std::string_view tool_of(const Action& action) {
  if (const auto* call = std::get_if<ToolCall>(&action)) return call->name;
  return std::holds_alternative<Command>(action) ? "exec" : "";
}

bool waits_for_person(const Verdict& verdict) {
  return verdict.reason == Reason::parked ||
         (verdict.outcome == Outcome::ask && verdict.reason != Reason::approved);
}

std::string_view past_tense(Outcome outcome) {
  if (outcome == Outcome::allow) return "allowed";
  return outcome == Outcome::deny ? "denied" : "asked";
}

std::string reasons_on_one_line(const Verdict& verdict) {
  std::string line;
  for (const char character : text::explain(verdict).why) {
    line += character == '\n' ? std::string{"; "} : std::string{character};
  }
  return line;
}

std::string describe(const Entry& entry) {
  const std::string action = entry.action ? " " + summary_of(*entry.action) : "";
  if (entry.verdict) {
    const bool spending =
        entry.verdict->outcome == Outcome::ask && entry.verdict->reason == Reason::approved;
    if (spending) return fmt::format("claimed an approval for{}", action);
    return fmt::format("{}{}: {}", past_tense(entry.verdict->outcome), action,
                       reasons_on_one_line(*entry.verdict));
  }
  if (entry.finish) return fmt::format("finished{}: {}", action, outcome_words(*entry.finish));
  return entry.words;
}

std::string to_text(const Entry& entry) {
  const auto column = [](const std::string& id) { return id.empty() ? "-" : text::printable(id); };
  return fmt::format("{:>6} {} {} {:12} {:12} {}", entry.seq, text::format_instant(entry.time),
                     column(entry.agent.text), column(entry.session.text), column(entry.id),
                     describe(entry));
}

std::string to_json(const Entry& entry) {
  return JsonObject{}
      .number("seq", entry.seq)
      .time("time", entry.time)
      .text("agent", entry.agent.text)
      .text("session", entry.session.text)
      .text("topic", name_of(entry.topic))
      .text("id", entry.id)
      .text("summary", describe(entry))
      .json("action", entry.action ? to_json(*entry.action) : "null")
      .json("verdict", to_json(entry.verdict))
      .json("finish", to_json(entry.finish))
      .str();
}

}  // namespace tipstaff::replay
