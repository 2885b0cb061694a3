#include "kernel/scan/hits.hpp"

#include <algorithm>

#include "kernel/scan/injection.hpp"
#include "kernel/scan/sensitive.hpp"

namespace tipstaff::scan {
namespace {

void add_hits(Concern concern, const std::vector<Match>& matches, std::vector<ScanHit>& hits) {
  for (const Match& match : matches) {
    if (std::ranges::count(hits, match.rule, &ScanHit::rule) > 0) continue;
    hits.push_back({concern, std::string{match.rule}, match.line});
  }
}

}  // namespace

// Quotes excuse nothing here: whatever a tool returns as JSON stands in them.
std::vector<ScanHit> inbound_hits(std::string_view text) {
  std::vector<ScanHit> hits;
  add_hits(Concern::injection, find_injections(text), hits);
  return hits;
}

std::vector<ScanHit> outbound_hits(std::string text, std::span<const std::string> marks) {
  for (const std::string& mark : marks) {
    for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark, at + 1)) {
      text.replace(at, mark.size(), mark.size(), '*');
    }
  }

  std::vector<ScanHit> hits;
  add_hits(Concern::secret, find_secrets(text), hits);
  add_hits(Concern::personal, find_personal_data(text), hits);
  return hits;
}

}  // namespace tipstaff::scan
