#include "replay/why.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "adapters/store/snapshot.hpp"
#include "kernel/machine/leaves.hpp"
#include "kernel/machine/subjects.hpp"
#include "kernel/text/printable.hpp"
#include "replay/narrator.hpp"

namespace tipstaff::replay {
namespace {

constexpr std::size_t longest_citation = 12;

/// From the rule's line to the end of its table. A rule that is one key is that line alone.
std::vector<std::string> cite(std::string_view policy, std::uint32_t first) {
  std::vector<std::string> lines;
  for (std::uint32_t number = 1; !policy.empty() && lines.size() < longest_citation; ++number) {
    std::string_view line = policy.substr(0, policy.find('\n'));
    policy.remove_prefix(std::min(policy.size(), line.size() + 1));
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (number < first) continue;

    const std::size_t start = line.find_first_not_of(" \t");
    const bool opens_table = start != std::string_view::npos && line[start] == '[';
    if (number > first && (opens_table || start == std::string_view::npos)) break;
    lines.emplace_back(line);
    if (number == first && !opens_table) break;
  }
  return lines;
}

class Investigation {
 public:
  explicit Investigation(const store::Reader& log) : log_{log}, index_{log}, narrator_{index_} {}

  Result<Chain> run(std::string_view typed) {
    const Result<std::string> id = resolve(typed);
    if (!id) return failure(id.error());

    follow(*id);
    const std::vector<Entry> verdicts = verdicts_for(*id);
    if (verdicts.empty() && log_.archived() > 0) return look_in_archive(text::printable(*id));
    if (verdicts.empty()) {
      return failure(
          fmt::format("{0} has no verdict. If it is a session, see: tipstaff replay "
                      "timeline --session {0}",
                      text::printable(*id)));
    }

    Chain chain{.ruling = verdicts.back()};
    for (const Entry& entry : verdicts) {
      follow_consent(entry.verdict.value());
    }
    add_standing(chain, verdicts);
    for (auto& [place, entry] : entries_) {
      chain.entries.push_back(std::move(entry));
    }
    return chain;
  }

 private:
  [[nodiscard]] tl::unexpected<std::string> look_in_archive(const std::string& id) const {
    return failure(fmt::format("the log holds no verdict for {}, but {}", id,
                               store::archived_fault(log_).what()));
  }

  Result<std::string> resolve(std::string_view typed) {
    std::uint64_t seq = 0;
    const auto [end, error] = std::from_chars(typed.data(), typed.data() + typed.size(), seq);
    const bool is_number = error == std::errc{} && end == typed.data() + typed.size();
    if (is_number && typed.front() != '0' && seq <= log_.last_seq()) return id_in_record(seq);

    std::set<std::string> ids;
    for (const Record& record : index_.find(typed)) {
      for (const std::string_view id : subjects_of(record)) {
        if (id == typed) return std::string{id};
        if (id.starts_with(typed)) ids.emplace(id);
      }
    }
    if (ids.size() == 1) return *ids.begin();
    if (ids.empty() && log_.archived() > 0) return look_in_archive(text::quote(typed));
    if (ids.empty()) {
      return failure(
          fmt::format("no record is about {}: give at least {} characters of an id, or a "
                      "record's number, from tipstaff replay timeline",
                      text::quote(typed), store::indexed_prefix));
    }
    return failure(fmt::format("{} could be any of: {}", text::quote(typed),
                               text::printable(fmt::to_string(fmt::join(ids, ", ")), 400)));
  }

  Result<std::string> id_in_record(std::uint64_t seq) {
    const Record record = log_.record(seq);
    if (const auto* verdict = std::get_if<Verdict>(&record.result.reply))
      return verdict->attempt.text;
    if (const auto* vet = as<gate::Vet>(record.input)) return vet->attempt.text;

    const std::vector<std::string_view> ids = subjects_of(record);
    if (ids.empty())
      return failure(fmt::format("record {} is not about an attempt or a question", seq));
    return std::string{ids.front()};
  }

  /// Takes into the chain those of the record's entries that `wanted` picks.
  template <class Wanted>
  void take(const Record& record, const Wanted& wanted) {
    std::size_t place = 0;
    for (Entry& entry : narrator_.tell(record)) {
      if (wanted(entry)) entries_.try_emplace({record.seq, place}, std::move(entry));
      ++place;
    }
  }

  /// Takes in the story of an id. An approval's includes that of the attempt which spent it, and a
  /// request's those of the secrets that it used.
  void follow(const std::string& id) {
    if (id.empty() || !followed_.insert(id).second) return;

    for (const Record& record : index_.find(id)) {
      take(record, [&](const Entry& entry) { return entry.id == id; });
      const auto* judge = as<gate::Judge>(record.input);
      if (judge != nullptr && is<SecretUse>(judge->action)) follow(judge->attempt.text);

      for (const Event& event : record.result.events) {
        const auto* joined = as<gate::WaiterJoined>(event);
        if (joined != nullptr && joined->waiter.approval.text == id) {
          first_waiter_.try_emplace(id, joined->waiter.attempt.text);
        } else if (joined != nullptr && joined->waiter.attempt.text == id) {
          follow(joined->waiter.approval.text);
        } else if (const auto* spent = as<approval::Spent>(event)) {
          follow(spent->attempt.text);
        }
      }
    }
  }

  void follow_consent(const Verdict& verdict) {
    if (verdict.approval) follow(verdict.approval->text);
    if (verdict.grant) follow(verdict.grant->text);
  }

  /// A second question for one attempt has an id of its own, and stands for that attempt.
  std::vector<Entry> verdicts_for(const std::string& id) {
    std::vector<Entry> verdicts;
    for (const auto& [place, entry] : entries_) {
      if (entry.id == id && entry.verdict) verdicts.push_back(entry);
    }
    const auto waiter = first_waiter_.extract(id);
    if (!verdicts.empty() || waiter.empty()) return verdicts;

    follow(waiter.mapped());
    return verdicts_for(waiter.mapped());
  }

  void add_standing(Chain& chain, const std::vector<Entry>& verdicts) {
    const Verdict& last = chain.ruling.verdict.value();

    // The first verdict that names the rule was given under the policy that has it.
    const Entry& judged = *std::ranges::find_if(
        verdicts, [&](const Entry& entry) { return entry.verdict.value().rule == last.rule; });
    const History history = store::history_at(log_, judged.seq);
    const gate::Gate* gate = find_gate(history.world, judged.agent);
    const gate::Session* session =
        gate == nullptr ? nullptr : gate::find_session(*gate, judged.session);

    chain.taint = last.taint;
    if (session != nullptr) {
      chain.session = *session;
      if (!chain.taint) chain.taint = session->taint;
    }
    if (gate != nullptr && last.rule && last.rule->line != 0) {
      chain.rule = {.place = *last.rule};
      const auto digest =
          session != nullptr && session->policy ? session->policy : gate->default_policy;
      const auto policy = gate->policies.find(digest.value_or(Digest{}));
      if (policy != gate->policies.end() && policy->second.source.path == last.rule->file) {
        chain.rule->lines = cite(policy->second.source.text, last.rule->line);
      }
    }

    add_session(judged.session, chain.ruling.seq);
    if (chain.taint) add_session(chain.taint->session, chain.ruling.seq);
    if (last.untrusted) add_session(last.untrusted->session, chain.ruling.seq);
  }

  /// Its opening, and the first record to raise each of its legs, with the call that did so.
  void add_session(const SessionId& session, std::uint64_t until) {
    if (session == SessionId{} || !followed_.insert(session.text).second) return;

    bool tainted = false;
    const auto matters = [&](const Event& event) {
      if (const auto* opened = as<gate::SessionOpened>(event)) return opened->session.id == session;
      if (const auto* seen = as<gate::UntrustedSeen>(event)) return seen->session == session;
      const auto* raised = as<gate::TaintRaised>(event);
      return raised != nullptr && raised->lease.session == session && !std::exchange(tainted, true);
    };
    for (const Record& record : index_.find(session.text)) {
      if (record.seq > until || std::ranges::count_if(record.result.events, matters) == 0) continue;
      take(record, [&](const Entry& entry) { return entry.session == session; });
    }
  }

  const store::Reader& log_;
  store::Index index_;
  Narrator narrator_;
  std::set<std::string> followed_;
  std::map<std::string, std::string> first_waiter_;
  /// By the record, and the place among its entries.
  std::map<std::pair<std::uint64_t, std::size_t>, Entry> entries_;
};

}  // namespace

Result<Chain> why(const store::Reader& log, std::string_view id) {
  return Investigation{log}.run(id);
}

}  // namespace tipstaff::replay
