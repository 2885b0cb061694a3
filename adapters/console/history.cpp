#include "adapters/console/history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <ranges>

#include "adapters/console/web.hpp"
#include "kernel/action/action.hpp"
#include "kernel/approval/scope.hpp"
#include "kernel/machine/leaves.hpp"
#include "kernel/render/record.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/explain.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::console {
namespace {

constexpr std::uint64_t records_per_batch = 256;
constexpr unsigned batches_per_search = 16;
constexpr std::size_t entries_per_page = 100;
constexpr std::size_t remembered_titles = 4096;
constexpr std::size_t longest_cause = 300;

/// Finds what is worth telling in one record.
class Narrator {
 public:
  using Titles = std::function<std::string(const ApprovalId&)>;

  Narrator(const Record& record, Titles titles) : record_{record}, titles_{std::move(titles)} {}

  std::vector<HistoryEntry> tell() {
    if (const auto* verdict = std::get_if<Verdict>(&record_.result.reply)) judged(*verdict);
    for (const Event& event : record_.result.events) {
      see(event);
    }
    return std::move(entries_);
  }

 private:
  void add(std::string_view kind, std::string title, std::string note) {
    entries_.push_back(
        {record_.seq, record_.time, record_.stream.agent, kind, std::move(title), std::move(note)});
  }

  /// A question is told when its approval opens, however many attempts wait on it.
  void judged(const Verdict& verdict) {
    const auto* input = std::get_if<gate::Input>(&record_.input);
    const bool allowed = verdict.outcome == Outcome::allow;
    if (input == nullptr || (!allowed && verdict.outcome != Outcome::deny)) return;
    if (verdict.reason == Reason::parked) return;

    add(allowed ? "allowed" : "denied", attempted(*input), text::explain(verdict).why);
  }

  [[nodiscard]] std::string attempted(const gate::Input& input) const {
    if (const auto* judge = std::get_if<gate::Judge>(&input)) return summary_of(judge->action);
    if (const auto* launch = std::get_if<gate::Launch>(&input)) return summary_of(launch->command);
    if (const auto* vet = std::get_if<gate::Vet>(&input)) {
      return fmt::format("a connection to port {}", vet->port);
    }
    if (const auto* leak = std::get_if<gate::Leak>(&input)) {
      return text::printable(leak->place, longest_cause);
    }
    return render::headline(record_);
  }

  void about_question(std::string_view kind, std::string_view what) {
    const ApprovalId id{record_.stream.id};
    add(kind, titles_(id), fmt::format("question {}: {}", id.text, what));
  }

  void see(const Union auto& event) {
    std::visit([this](const auto& member) { this->see(member); }, event);
  }

  void see(const auto& /*bookkeeping*/) {}

  void see(const approval::Opened& opened) {
    about_question("asked", text::explain(opened.question));
  }

  void see(const approval::Approved& approved) {
    about_question("approved",
                   fmt::format("approved ({}) by {}", approval::word_for(approved.scope),
                               text::printable(approved.by)));
  }

  void see(const approval::Denied& denied) {
    about_question("denied", "denied by " + text::printable(denied.by));
  }

  void see(const approval::Spent& /*spent*/) { about_question("allowed", "the approval is spent"); }
  void see(const approval::Expired& /*expired*/) { about_question("lapsed", "expired"); }
  void see(const approval::Withdrawn& /*withdrawn*/) { about_question("lapsed", "withdrawn"); }

  void see(const gate::GrantGiven& given) {
    const Grant& grant = given.grant;
    add("grant", approval::describe(grant.access),
        fmt::format("grant {}: given ({})", grant.id.text, approval::word_for(grant.scope)));
  }

  void see(const gate::GrantRevoked& revoked) {
    add("grant", titles_(revoked.grant), fmt::format("grant {}: revoked", revoked.grant.text));
  }

  void see(const gate::GrantEnded& ended) {
    add("grant", titles_(ended.grant), fmt::format("grant {}: ended", ended.grant.text));
  }

  void see(const gate::TaintRaised& raised) {
    add("taint", "the session " + text::printable(raised.lease.taint.cause, longest_cause),
        fmt::format("session {} holds private data", raised.lease.session.text));
  }

  void see(const gate::UntrustedSeen& seen) {
    add("taint", "the session " + text::printable(seen.untrusted.cause, longest_cause),
        fmt::format("session {} has seen untrusted content", seen.session.text));
  }

  const Record& record_;
  Titles titles_;
  std::vector<HistoryEntry> entries_;
};

const Question* question_opened_by(const Record& record) {
  const auto* input = std::get_if<approval::Input>(&record.input);
  const auto* open = input != nullptr ? std::get_if<approval::Open>(input) : nullptr;
  return open != nullptr ? &open->question : nullptr;
}

bool is_wanted(std::string_view kind, const HistoryQuery& query) {
  return std::ranges::count(query.kinds, kind) > 0;
}

bool is_complete(const HistoryPage& page, const HistoryQuery& query) {
  return page.resume - 1 <= query.after;
}

bool matches(const HistoryEntry& entry, const HistoryQuery& query) {
  if (!is_wanted(entry.kind, query)) return false;
  if (query.words.empty()) return true;

  const std::string all = text::lower_case(
      fmt::format("{} {} {} {}", entry.agent.text, entry.kind, entry.title, entry.note));
  return std::ranges::all_of(
      query.words, [&](const std::string& word) { return all.find(word) != std::string::npos; });
}

}  // namespace

History::History(actors::Runtime& runtime)
    : runtime_{runtime}, following_{runtime.follow([this](const Record& one) { remember(one); })} {}

io::Task<Answer<HistoryPage>> History::search(capabilities::Auditor& auditor, HistoryQuery query) {
  HistoryPage page{.newest = runtime_.recorded_seq()};
  if (query.before != 0) page.newest = std::min(page.newest, query.before - 1);
  page.resume = page.newest + 1;

  for (unsigned batch = 0; batch < batches_per_search; ++batch) {
    query.after = std::max(query.after, auditor.archived());
    if (is_complete(page, query) || page.entries.size() >= entries_per_page) break;

    const std::uint64_t count = std::min(records_per_batch, page.resume - 1 - query.after);
    const std::uint64_t from = page.resume - count;
    const auto records =
        co_await call<std::vector<Record>>(auditor, &capabilities::Auditor::read, from, false);
    if (!records && from <= auditor.archived()) continue;
    if (!records) co_return refused(records.error());

    collect(*records, query, page);
    co_await io::yield(runtime_.loop());
  }

  if (is_complete(page, query)) page.resume = 0;
  co_return page;
}

void History::collect(const std::vector<Record>& batch, const HistoryQuery& query,
                      HistoryPage& page) {
  for (const Record& record : batch) {
    remember(record);
  }

  const auto titles = [this](const ApprovalId& id) { return title_of(id); };
  for (const Record& record : std::views::reverse(batch)) {
    if (record.seq >= page.resume) continue;
    if (page.entries.size() >= entries_per_page) return;
    page.resume = record.seq;

    std::vector<HistoryEntry> entries = Narrator{record, titles}.tell();
    if (entries.empty() && is_wanted("record", query)) {
      entries.push_back(
          {record.seq, record.time, record.stream.agent, "record", render::headline(record)});
    }
    for (HistoryEntry& entry : std::views::reverse(entries)) {
      if (matches(entry, query)) page.entries.push_back(std::move(entry));
    }
  }
}

void History::remember(const Record& record) {
  const Question* question = question_opened_by(record);
  if (question == nullptr || titles_.contains(question->id)) return;

  titles_.emplace(question->id, summary_of(question->action));
  oldest_first_.push_back(question->id);

  if (oldest_first_.size() > remembered_titles) {
    titles_.erase(oldest_first_.front());
    oldest_first_.pop_front();
  }
}

std::string History::title_of(const ApprovalId& approval) const {
  const auto found = titles_.find(approval);
  return found != titles_.end() ? found->second : "question " + approval.text;
}

}  // namespace tipstaff::console
