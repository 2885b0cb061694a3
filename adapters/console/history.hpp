// The log as a person reads it: newest first, in words, and filtered.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "actors/capabilities/auditor.hpp"
#include "adapters/net/task.hpp"

namespace tipstaff::console {

/// All of its text is safe to print.
struct HistoryEntry {
  std::uint64_t seq = 0;
  Instant time;
  AgentName agent;
  /// allowed, denied, asked, approved, lapsed, grant, taint or record.
  std::string_view kind;
  std::string title;
  std::string note;
};

struct HistoryQuery {
  /// Both are exclusive. Zero leaves that side open.
  std::uint64_t after = 0;
  std::uint64_t before = 0;
  std::vector<std::string> kinds;
  /// In lower case. An entry must have them all.
  std::vector<std::string> words;
};

struct HistoryPage {
  std::vector<HistoryEntry> entries;
  /// The newest record that was looked at.
  std::uint64_t newest = 0;
  /// The `before` that continues the search, or zero when it is complete.
  std::uint64_t resume = 0;
};

class History {
 public:
  explicit History(actors::Runtime& runtime);
  History(const History&) = delete;
  History& operator=(const History&) = delete;

  /// It looks at a bounded number of records, and lets traffic go first between batches.
  io::Task<Answer<HistoryPage>> search(capabilities::Auditor& auditor, HistoryQuery query);

 private:
  /// An answer's record does not repeat the action, so recent questions are kept for their titles.
  void remember(const Record& record);

  void collect(const std::vector<Record>& batch, const HistoryQuery& query, HistoryPage& page);
  [[nodiscard]] std::string title_of(const ApprovalId& approval) const;

  actors::Runtime& runtime_;
  std::map<ApprovalId, std::string> titles_;
  std::deque<ApprovalId> oldest_first_;
  actors::Subscription following_;
};

}  // namespace tipstaff::console
