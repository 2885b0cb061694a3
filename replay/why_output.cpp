#include <fmt/core.h>

#include "kernel/action/action.hpp"
#include "kernel/text/explain.hpp"
#include "kernel/text/printable.hpp"
#include "replay/json.hpp"
#include "replay/why.hpp"

namespace tipstaff::replay {
namespace {

using text::printable;

std::string ruling_words(const Entry& ruling) {
  std::string words{past_tense(ruling.verdict.value().outcome)};
  return ruling.action ? words + " " + summary_of(*ruling.action) : words;
}

std::string indented(std::string_view lines) {
  std::string result = "  ";
  for (const char character : lines) {
    result += character;
    if (character == '\n') result += "  ";
  }
  return result + "\n";
}

std::string citation_text(const Citation& rule) {
  std::string lines =
      fmt::format("\nRule {}:{}, as recorded\n", printable(rule.place.file), rule.place.line);
  std::uint32_t number = rule.place.line;
  for (const std::string& line : rule.lines) {
    lines += fmt::format("{:>6} | {}\n", number++, printable(line, 200));
  }
  return lines;
}

std::string taint_line(std::string_view leg, const Taint& taint) {
  return fmt::format("  {} since {}: session {} {}\n", leg, text::format_instant(taint.since),
                     printable(taint.session.text), printable(taint.cause));
}

std::string standing_text(const Chain& chain) {
  std::string lines;
  if (chain.taint) lines += taint_line("tainted", *chain.taint);
  if (chain.session && chain.session->untrusted) {
    lines += taint_line("untrusted content", *chain.session->untrusted);
  }
  if (chain.session && chain.session->budget.total > 0) {
    lines += fmt::format("  {} of its {} tokens were external\n", chain.session->budget.external,
                         chain.session->budget.total);
  }
  return "\nTaint\n" + (lines.empty() ? "  none\n" : lines);
}

std::string citation_json(const Citation& rule) {
  return JsonObject{}
      .text("file", rule.place.file)
      .number("line", rule.place.line)
      .json("text", json_array(rule.lines, render::json_string))
      .str();
}

}  // namespace

std::string to_text(const Chain& chain) {
  const Entry& ruling = chain.ruling;
  const std::string session =
      ruling.session.text.empty() ? "" : ", session " + printable(ruling.session.text);

  std::string lines =
      ruling_words(ruling) + "\n" + indented(text::explain(ruling.verdict.value()).why);
  lines += fmt::format("  attempt {} by agent {}{}\n", printable(ruling.id),
                       printable(ruling.agent.text), session);
  if (chain.rule) lines += citation_text(*chain.rule);
  lines += standing_text(chain);

  lines += "\nRecords\n";
  for (const Entry& entry : chain.entries) {
    lines +=
        fmt::format("{:>6} {} {:12} {}\n", entry.seq, text::format_instant(entry.time),
                    printable(entry.id.empty() ? entry.session.text : entry.id), describe(entry));
  }
  return lines;
}

std::string to_json(const Chain& chain) {
  return JsonObject{}
      .merge(to_json(chain.ruling))
      .text("why", text::explain(chain.ruling.verdict.value()).why)
      .json("rule", chain.rule ? citation_json(*chain.rule) : "null")
      .json("taint", to_json(chain.taint))
      .json("sessionState", to_json(chain.session))
      .json("chain", json_array(chain.entries, [](const Entry& entry) { return to_json(entry); }))
      .str();
}

}  // namespace tipstaff::replay
