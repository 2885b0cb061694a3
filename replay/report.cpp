// The incident as a page. Everything that came from the log goes through `escaped`, and the page's
// policy forbids scripts and requests in case something did not.
#include <fmt/format.h>

#include <algorithm>

#include "kernel/action/action.hpp"
#include "kernel/text/explain.hpp"
#include "kernel/text/printable.hpp"
#include "kernel/text/time.hpp"
#include "replay/incident.hpp"
#include "replay/report_style.hpp"

namespace tipstaff::replay {
namespace {

/// For text that is already safe on a terminal.
std::string escaped(std::string_view text) {
  std::string html;
  for (const char character : text) {
    const bool is_markup = std::string_view{"&<>\"'"}.find(character) != std::string_view::npos;
    html += is_markup ? fmt::format("&#{};", int{character}) : std::string{character};
  }
  return html;
}

std::string code(std::string_view recorded) {
  return "<code>" + escaped(text::printable(recorded)) + "</code>";
}

std::string size_words(std::uint64_t bytes) {
  if (bytes < 1000) return fmt::format("{} B", bytes);
  double size = static_cast<double>(bytes) / 1000;
  std::string_view units = "kMGTPE";
  while (size >= 1000) {
    size /= 1000;
    units.remove_prefix(1);
  }
  return fmt::format("{:.1f} {}B", size, units.front());
}

std::string_view tone_of(const Entry& entry) {
  if (!entry.verdict) return entry.topic == Topic::taint ? "taint" : "";
  return waits_for_person(*entry.verdict) ? "ask" : name_of(entry.verdict->outcome);
}

std::string_view tone_of(const Inquiry& inquiry) {
  if (!inquiry.waiting.end) return "ask";
  return inquiry.approved ? "allow" : "deny";
}

class Page {
 public:
  explicit Page(const Incident& incident) : incident_{incident} {}

  std::string write() && {
    heading();
    verification();
    figures();
    lanes();
    inquiries();
    targets("Hosts", incident_.hosts, true);
    targets("Tools and commands", incident_.tools, false);
    secrets();
    entries();
    add("</body></html>\n");
    return std::move(html_);
  }

 private:
  template <class... Parts>
  void add(fmt::format_string<Parts...> format, Parts&&... parts) {
    fmt::format_to(std::back_inserter(html_), format, std::forward<Parts>(parts)...);
  }

  /// The date is left out when the report stays within one day.
  [[nodiscard]] std::string clock(Instant time) const {
    const auto day = [](Instant instant) { return std::chrono::floor<std::chrono::days>(instant); };
    const std::string whole = text::format_instant(time);
    const bool one_day = day(time) == day(incident_.begin) && day(time) == day(incident_.end);
    return fmt::format("<time datetime='{}'>{}</time>", whole,
                       one_day ? whole.substr(11, 12) : whole);
  }

  void heading() {
    add("<!doctype html>\n<html lang='en'><head><meta charset='utf-8'>"
        "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
        "style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'\">"
        "<meta name='viewport' content='width=device-width, initial-scale=1'>"
        "<title>Tipstaff incident report</title><style>{}</style></head><body>\n"
        "<h1>Tipstaff incident report</h1>\n",
        report_style);
    if (incident_.range.first > incident_.range.last)
      return add("<p class='faint'>No record matches.</p>");
    add("<p class='faint'>{} to {}, {}. Times are UTC.</p>\n",
        text::format_instant(incident_.begin), text::format_instant(incident_.end),
        store::name_records(incident_.range.first, incident_.range.last));
  }

  void banner(std::string_view tone, std::string_view title, std::string_view details) {
    add("<div class='card banner {}'><strong>{}</strong><pre>{}</pre></div>\n", tone, title,
        escaped(details));
  }

  void verification() {
    const Result<Verification>& result = incident_.verification;
    if (!result) {
      banner("deny", "The log could not be verified", text::printable(result.error()));
    } else if (result->integrity() == Integrity::intact && result->sealed < result->head.size) {
      banner("ask",
             "The log verifies, but no signature covers " +
                 store::name_records(result->sealed + 1, result->head.size),
             to_text(*result));
    } else if (result->integrity() == Integrity::intact) {
      banner("allow", "The log verifies", to_text(*result));
    } else {
      banner("deny", "The log does not verify: do not rely on this report", to_text(*result));
    }

    if (incident_.cut_short)
      banner("deny", "This report stops early", text::printable(*incident_.cut_short));
    if (!incident_.left_out.empty()) {
      banner(
          "ask", "This report is not complete",
          fmt::format(
              "It has only the first {} {}. Narrow it with --since, --until, --agent or --session.",
              Incident::longest_list, fmt::join(incident_.left_out, ", ")));
    }
  }

  void figures() {
    const auto figure = [&](std::string_view tone, const auto& value, std::string_view label) {
      add("<div class='card {}'><b>{}</b>{}</div>", tone, value, label);
    };
    const Target& total = incident_.total;
    add("<div class='figures'>");
    figure("", incident_.lanes.size(), incident_.lanes.size() == 1 ? "session" : "sessions");
    figure("allow", total.allowed, "allowed");
    figure("ask", total.asked, "put to a person");
    figure("deny", total.denied, "denied");
    figure("taint", total.while_tainted, "allowed while tainted");
    figure("", size_words(total.bytes_sent), "sent");
    add("</div>\n");
  }

  /// The CSS that puts a bar over an interval.
  [[nodiscard]] std::string place(Instant begin, std::optional<Instant> end) const {
    const auto whole =
        static_cast<double>(std::max(incident_.end - incident_.begin, Duration{1}).count());
    const auto percent = [&](Instant time) {
      return std::clamp(static_cast<double>((time - incident_.begin).count()) * 100 / whole, 0.0,
                        100.0);
    };
    return fmt::format("left:{:.2f}%;width:{:.2f}%", percent(begin),
                       percent(end.value_or(incident_.end)) - percent(begin));
  }

  void ticks(const std::map<std::size_t, std::uint64_t>& counts, Outcome outcome) {
    for (const auto& [slot, count] : counts) {
      add("<span class='tick {}' style='left:{:.2f}%' title='{} {}'></span>", name_of(outcome),
          static_cast<double>(slot) * 100 / Lane::slots, count, past_tense(outcome));
    }
  }

  void leg(const Lane& lane, const std::optional<Taint>& taint, std::string_view tone) {
    if (!taint) return;
    add("<span class='{}' style='{}' title='{}'></span>", tone,
        place(std::max(taint->since, lane.life.begin), lane.life.end),
        escaped(text::printable(taint->cause)));
  }

  void lane(const Lane& lane) {
    add("<div class='lane'><div class='who'>{0} {1}<div class='faint' "
        "title='{2}'>{2}</div></div><div class='track'>",
        escaped(text::printable(lane.agent.text)),
        lane.session.text.empty() ? "(its own traffic)" : code(lane.session.text),
        escaped(lane.command));
    add("<span class='life' style='{}'></span>", place(lane.life.begin, lane.life.end));
    leg(lane, lane.taint, "taint");
    leg(lane, lane.untrusted, "untrusted");
    ticks(lane.allowed, Outcome::allow);
    ticks(lane.denied, Outcome::deny);

    for (std::size_t at = 0; at < incident_.inquiries.size(); ++at) {
      const Inquiry& inquiry = incident_.inquiries[at];
      if (inquiry.agent != lane.agent || inquiry.question.session != lane.session) continue;
      add("<a class='hold {}' href='#question-{}' style='{}' title='{}'></a>", tone_of(inquiry), at,
          place(inquiry.waiting.begin, inquiry.waiting.end),
          escaped(summary_of(inquiry.question.action)));
    }
    add("</div></div>\n");
  }

  void lanes() {
    if (!section("Sessions", incident_.lanes.empty())) return;
    add("<div class='lane'><div></div><div class='axis'>{}{}{}</div></div>\n",
        clock(incident_.begin), clock(incident_.begin + (incident_.end - incident_.begin) / 2),
        clock(incident_.end));
    for (const Lane& one : incident_.lanes) {
      lane(one);
    }
    add("<p class='legend'><span class='allow'>allowed</span> <span class='deny'>denied</span> "
        "<span class='ask'>waiting for a person</span> <span class='taint'>tainted</span> "
        "<span class='untrusted'>has seen untrusted content</span></p></div>\n");
  }

  /// Whether it has opened a card, which the caller must close.
  bool section(std::string_view title, bool is_empty) {
    add("<h2>{}</h2>{}", title, is_empty ? "<p class='faint'>None.</p>\n" : "<div class='card'>");
    return !is_empty;
  }

  void inquiries() {
    if (!section("Holds and approvals", incident_.inquiries.empty())) return;
    add("<table><tr><th>Asked<th>Question<th>Action, and why it was held<th>Waited<th>What came of "
        "it</tr>\n");
    std::size_t at = 0;
    for (const auto& [agent, question, waiting, approved, ending] : incident_.inquiries) {
      add("<tr id='question-{}'><td>{}<td>{}<td class='words'>{}<div class='faint'>{}</div><td>{}",
          at, clock(question.asked), code(question.id.text), escaped(summary_of(question.action)),
          escaped(text::explain(question)),
          waiting.end ? text::format_duration(*waiting.end - waiting.begin) : "");
      add("<td class='words'><span class='tag {}'>{}</span><div>{}</div></tr>\n",
          tone_of(incident_.inquiries[at]),
          waiting.end ? (approved ? "approved" : "not approved") : "open",
          escaped(fmt::to_string(fmt::join(ending, "; "))));
      ++at;
    }
    add("</table></div>\n");
  }

  void targets(std::string_view title, const std::map<std::string, Target>& targets,
               bool with_bytes) {
    if (!section(title, targets.empty())) return;
    add("<table><tr><th>Name<th class='number'>Allowed<th class='number'>Of those, while tainted"
        "<th class='number'>Put to a person<th class='number'>Denied{}</tr>\n",
        with_bytes ? "<th class='number'>Sent<th class='number'>Received" : "");
    for (const auto& [name, target] : targets) {
      add("<tr><td class='words'>{}", code(name));
      for (const std::uint64_t count :
           {target.allowed, target.while_tainted, target.asked, target.denied}) {
        add("<td class='number{}'>{}", count == 0 ? " faint" : "", count);
      }
      if (with_bytes) {
        add("<td class='number'>{}<td class='number'>{}", size_words(target.bytes_sent),
            size_words(target.bytes_received));
      }
      add("</tr>\n");
    }
    add("</table></div>\n");
  }

  void secrets() {
    if (!section("Secrets used", incident_.secrets.empty())) return;
    add("<table><tr><th>Name<th>Sent to<th class='number'>Uses</tr>\n");
    for (const auto& [name, use] : incident_.secrets) {
      add("<tr><td>{}<td class='words'>{}<td class='number'>{}</tr>\n", code(name),
          code(fmt::to_string(fmt::join(use.hosts, ", "))), use.count);
    }
    add("</table></div>\n");
  }

  void entries() {
    if (!section("Timeline", incident_.entries.empty())) return;
    if (!incident_.with_routine)
      add("<p class='faint'>Without the attempts that a rule allowed.</p>");
    add("<table><tr><th class='number'>Record<th>Time<th>Session<th>Id<th><th>What "
        "happened</tr>\n");
    for (const Entry& entry : incident_.entries) {
      add("<tr><td class='number faint'>{}<td>{}<td>{}<td>{}<td class='tag {}'>{}<td "
          "class='words'>{}</tr>\n",
          entry.seq, clock(entry.time), code(entry.session.text), code(entry.id), tone_of(entry),
          name_of(entry.topic), escaped(describe(entry)));
    }
    add("</table></div>\n");
  }

  const Incident& incident_;
  std::string html_;
};

}  // namespace

std::string to_html(const Incident& incident) {
  return Page{incident}.write();
}

}  // namespace tipstaff::replay
