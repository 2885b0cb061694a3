#include "actors/capabilities/definition_scan.hpp"

#include <algorithm>
#include <map>
#include <memory>

#include "actors/capabilities/background.hpp"
#include "actors/capabilities/scanning.hpp"
#include "kernel/scan/hits.hpp"
#include "kernel/tool/definition.hpp"
#include "kernel/tool/output.hpp"

namespace tipstaff::capabilities {
namespace {

/// By a tool's place in the list. A tool without hits is left out.
using HitsByTool = std::map<std::size_t, std::vector<ScanHit>>;

Result<text::JsonView> shown_tool(const ListedTools& tools, std::size_t at) {
  const std::string& stand_in = tools.stand_ins[at];
  return text::JsonView::parse(stand_in.empty() ? tools.definitions[at] : stand_in);
}

Answer<HitsByTool> hits_by_tool(const ListedTools& tools) {
  HitsByTool found;
  for (std::size_t at = 0; at < tools.definitions.size(); ++at) {
    const auto shown = shown_tool(tools, at);
    if (!shown) return refused(RefusalCode::invalid, "a tool's definition: " + shown.error());

    std::vector<ScanHit> hits = scan::inbound_hits(tool::readable_text(*shown));
    if (!hits.empty()) found[at] = std::move(hits);
  }
  return found;
}

/// A policy treats all injections alike, so one result holds for the whole list.
std::vector<ScanHit> first_of_each_rule(const HitsByTool& found) {
  std::vector<ScanHit> firsts;
  for (const auto& [at, hits] : found) {
    for (const ScanHit& hit : hits) {
      if (std::ranges::count(firsts, hit.rule, &ScanHit::rule) == 0) firsts.push_back(hit);
    }
  }
  return firsts;
}

std::vector<std::string> judged_stand_ins(const ListedTools& tools, const HitsByTool& found,
                                          ScanResult result) {
  std::vector<std::string> texts = tools.stand_ins;
  if (result == ScanResult::pass) return texts;
  for (const auto& [at, hits] : found) {
    texts[at] = tool::scanned_definition(shown_tool(tools, at).value(), {result, hits});
  }
  return texts;
}

}  // namespace

std::size_t size_of(const std::vector<std::string>& texts) {
  std::size_t size = 0;
  for (const std::string& text : texts) {
    size += text.size();
  }
  return size;
}

void scan_definitions(const Bearer& bearer, const AgentName& agent, const SessionId& session,
                      ListedTools tools, Then<std::vector<std::string>> then) {
  const auto listed = std::make_shared<const ListedTools>(std::move(tools));

  auto judge = [bearer, agent, session, listed, then = std::move(then)](Answer<HitsByTool> found) {
    if (!found) return then(refused(found.error()));
    if (found->empty()) return then(listed->stand_ins);

    const gate::Screen input{session, first_of_each_rule(*found)};
    const auto answer = [listed, hits = std::move(*found)](const Reply& reply) {
      return judged_stand_ins(*listed, hits, scan_in(reply).result);
    };
    bearer.submit({{gate_stream(agent), gate::Input{input}}}, on_reply(then, answer));
  };
  background_of(bearer.services())
      .run<HitsByTool>(
          agent, size_of(listed->definitions) + size_of(listed->stand_ins),
          [listed] { return hits_by_tool(*listed); }, std::move(judge));
}

}  // namespace tipstaff::capabilities
