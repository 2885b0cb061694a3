#include "replay/timeline.hpp"

#include "kernel/net/host.hpp"
#include "replay/narrator.hpp"

namespace tipstaff::replay {
namespace {

bool host_passes(std::string_view wanted, const Action& action) {
  const Host* host = host_of(action);
  if (host == nullptr) return false;
  return wanted.starts_with("*.") ? host->text.ends_with(wanted.substr(1)) : host->text == wanted;
}

bool tool_passes(std::string_view wanted, const Action& action) {
  const std::string_view tool = tool_of(action);
  if (!wanted.ends_with('*')) return tool == wanted;
  return !tool.empty() && tool.starts_with(wanted.substr(0, wanted.size() - 1));
}

}  // namespace

bool Filter::passes(const Entry& entry) const {
  return (agent.empty() || entry.agent.text == agent) && entry.session.text.starts_with(session) &&
         (host.empty() || (entry.action && host_passes(host, *entry.action))) &&
         (tool.empty() || (entry.action && tool_passes(tool, *entry.action))) &&
         (!verdict || (entry.verdict && entry.verdict->outcome == *verdict));
}

Result<std::string> parse_host_filter(std::string_view text) {
  const std::string wildcard = text.starts_with("*.") ? "*." : "";
  return net::parse_host(text.substr(wildcard.size())).map([&](const Host& host) {
    return wildcard + host.text;
  });
}

void timeline(const store::Reader& log, Range range, const Filter& filter, const Progress& progress,
              const std::function<void(const Entry&)>& show) {
  store::Index index{log};
  Narrator narrator{index};
  each_in(log, range, progress, [&](const Record& record) {
    for (const Entry& entry : narrator.tell(record)) {
      if (filter.passes(entry)) show(entry);
    }
  });
}

}  // namespace tipstaff::replay
