#include "replay/incident.hpp"

#include <algorithm>
#include <utility>

#include "kernel/action/action.hpp"
#include "kernel/machine/leaves.hpp"
#include "replay/narrator.hpp"

namespace tipstaff::replay {
namespace {

bool is_routine(const Entry& entry) {
  if (entry.finish) return entry.finish->failure.empty();
  return entry.verdict && entry.verdict->outcome == Outcome::allow && entry.verdict->asked.empty();
}

class Gatherer {
 public:
  Gatherer(Incident& incident, const Filter& filter) : incident_{incident}, filter_{filter} {}

  /// What was already under way when the range begins.
  void start_from(const World& world) {
    for (const auto& [stream, gate] : world.gates) {
      for (const auto& [id, session] : gate.sessions) {
        open_lane(stream.agent, session);
      }
      for (const auto& [id, open] : gate.questions) {
        open_inquiry(stream.agent, open.question);
        if (Inquiry* inquiry = inquiry_of(stream.agent, id.text);
            inquiry != nullptr && open.approved) {
          inquiry->approved = true;
          inquiry->waiting.end = incident_.begin;
        }
      }
    }
    for (const auto& [stream, exec] : world.execs) {
      if (Lane* lane = lane_of(stream.agent, exec.session))
        lane->command = summary_of(exec.command);
    }
  }

  void take(const Record& record, std::vector<Entry> entries) {
    for (const Event& event : record.result.events) {
      follow(record, event);
    }
    for (Entry& entry : entries) {
      if (!filter_.passes(entry)) continue;
      if (const auto* use = entry.action ? std::get_if<SecretUse>(entry.action.get()) : nullptr) {
        if (entry.verdict && entry.verdict->reason == Reason::secret_bound) count_secret(*use);
      } else if (entry.verdict) {
        count_verdict(entry, *entry.verdict, is<gate::Vet>(record.input));
      } else if (entry.finish)
        count_bytes(entry, *entry.finish);
      if (entry.topic == Topic::answer || entry.topic == Topic::grant) note_answer(entry);
      list(std::move(entry));
    }
  }

 private:
  using Key = std::pair<AgentName, std::string>;

  [[nodiscard]] bool wanted(const AgentName& agent, const SessionId& session) const {
    return filter_.passes({.agent = agent, .session = session});
  }

  bool has_room(std::size_t size, const char* list) {
    if (size >= Incident::longest_list) incident_.left_out.insert(list);
    return size < Incident::longest_list;
  }

  /// Null when the filter or the limit leaves it out.
  Lane* lane_of(const AgentName& agent, const SessionId& session) {
    const Key key{agent, session.text};
    if (const auto found = lanes_.find(key); found != lanes_.end())
      return &incident_.lanes[found->second];
    if (!wanted(agent, session) || !has_room(lanes_.size(), "sessions")) return nullptr;

    lanes_[key] = incident_.lanes.size();
    return &incident_.lanes.emplace_back(
        Lane{.agent = agent, .session = session, .life = {incident_.begin}});
  }

  void open_lane(const AgentName& agent, const gate::Session& session) {
    Lane* lane = lane_of(agent, session.id);
    if (lane == nullptr) return;
    lane->life.begin = session.opened;
    lane->taint = session.taint;
    lane->untrusted = session.untrusted;
  }

  void open_inquiry(const AgentName& agent, const Question& question) {
    if (lane_of(agent, question.session) == nullptr || !has_room(inquiries_.size(), "questions"))
      return;
    inquiries_[{agent, question.id.text}] = incident_.inquiries.size();
    incident_.inquiries.push_back(
        {.agent = agent, .question = question, .waiting = {question.asked}});
  }

  Inquiry* inquiry_of(const AgentName& agent, const std::string& id) {
    const auto found = inquiries_.find({agent, id});
    return found == inquiries_.end() ? nullptr : &incident_.inquiries[found->second];
  }

  void follow(const Record& record, const Event& event) {
    const AgentName& agent = record.stream.agent;
    const auto reach = [&](std::optional<Taint> Lane::* leg, const SessionId& session,
                           Taint taint) {
      Lane* lane = lane_of(agent, session);
      taint.since = record.time;
      if (lane != nullptr && !(lane->*leg)) lane->*leg = std::move(taint);
    };

    if (const auto* opened = as<gate::SessionOpened>(event)) {
      open_lane(agent, opened->session);
    } else if (const auto* closed = as<gate::SessionClosed>(event)) {
      if (Lane* lane = lane_of(agent, closed->session)) lane->life.end = record.time;
    } else if (const auto* raised = as<gate::TaintRaised>(event)) {
      reach(&Lane::taint, raised->lease.session, raised->lease.taint);
    } else if (const auto* seen = as<gate::UntrustedSeen>(event)) {
      reach(&Lane::untrusted, seen->session, seen->untrusted);
    } else if (const auto* requested = as<exec::Requested>(event)) {
      if (Lane* lane = lane_of(agent, requested->session))
        lane->command = summary_of(requested->command);
    } else if (const auto* asked = as<gate::QuestionAsked>(event)) {
      open_inquiry(agent, asked->question);
    } else if (is<approval::Approved>(event) || is<approval::Denied>(event)) {
      if (Inquiry* inquiry = inquiry_of(agent, record.stream.id))
        inquiry->approved = is<approval::Approved>(event);
    }
  }

  void note_answer(const Entry& entry) {
    Inquiry* inquiry = inquiry_of(entry.agent, entry.id);
    if (inquiry == nullptr) return;
    if (!inquiry->waiting.end) inquiry->waiting.end = entry.time;
    inquiry->ending.push_back(entry.words);
  }

  /// Applies `change` to the totals, and to the entry's host or tool.
  template <class Change>
  void count(const Entry& entry, const Change& change) {
    change(incident_.total);
    if (!entry.action) return;

    const Host* host = host_of(*entry.action);
    const std::string name{host != nullptr ? host->text : tool_of(*entry.action)};
    auto& targets = host != nullptr ? incident_.hosts : incident_.tools;
    if (name.empty()) return;
    if (targets.contains(name) || has_room(targets.size(), host != nullptr ? "hosts" : "tools")) {
      change(targets[name]);
    }
  }

  void count_verdict(const Entry& entry, const Verdict& verdict, bool refuses_address) {
    Lane* lane = lane_of(entry.agent, entry.session);
    const bool tainted = verdict.taint || (lane != nullptr && lane->taint);

    if (waits_for_person(verdict)) {
      count(entry, [](Target& target) { ++target.asked; });
    } else if (verdict.outcome == Outcome::allow) {
      count(entry, [&](Target& target) {
        ++target.allowed;
        target.while_tainted += tainted ? 1 : 0;
      });
      if (lane != nullptr) ++lane->allowed[slot_of(entry.time)];
    } else if (verdict.outcome == Outcome::deny) {
      // An attempt whose address was refused had been allowed by name, and reached nothing.
      count(entry, [&](Target& target) {
        ++target.denied;
        if (refuses_address && target.allowed > 0) --target.allowed;
        if (refuses_address && tainted && target.while_tainted > 0) --target.while_tainted;
      });
      if (lane != nullptr) ++lane->denied[slot_of(entry.time)];
    }
  }

  void count_secret(const SecretUse& use) {
    SecretUses& uses = incident_.secrets[use.name.text];
    ++uses.count;
    if (has_room(uses.hosts.size(), "hosts")) uses.hosts.insert(use.host.text);
  }

  void count_bytes(const Entry& entry, const gate::Finish& finish) {
    count(entry, [&](Target& target) {
      target.bytes_sent += finish.bytes_sent;
      target.bytes_received += finish.bytes_received;
    });
  }

  [[nodiscard]] std::size_t slot_of(Instant time) const {
    const Duration whole = std::max(incident_.end - incident_.begin, Duration{}) + Duration{1};
    const Duration part = std::clamp(time - incident_.begin, Duration{}, whole - Duration{1});
    return static_cast<std::size_t>(part.count()) * Lane::slots /
           static_cast<std::size_t>(whole.count());
  }

  void list(Entry entry) {
    if (incident_.with_routine && incident_.entries.size() >= Incident::longest_list) {
      incident_.with_routine = false;
      std::erase_if(incident_.entries, is_routine);
    }
    if (!incident_.with_routine && is_routine(entry)) return;
    if (has_room(incident_.entries.size(), "timeline entries"))
      incident_.entries.push_back(std::move(entry));
  }

  Incident& incident_;
  const Filter& filter_;
  std::map<Key, std::size_t> lanes_;
  std::map<Key, std::size_t> inquiries_;
};

/// Narrows the range, and with it the time axis, to what the filter leaves.
void frame(Incident& incident, const store::Reader& log, const Filter& filter,
           const Progress& progress) {
  if (filter.agent.empty() && filter.session.empty()) {
    if (incident.range.first > incident.range.last) return;
    incident.begin = log.record(incident.range.first).time;
    incident.end = log.record(incident.range.last).time;
    return;
  }

  const Range whole = std::exchange(incident.range, {.first = 1, .last = 0});
  timeline(log, whole, filter, progress, [&](const Entry& entry) {
    if (incident.range.last == 0) {
      incident.range.first = entry.seq;
      incident.begin = entry.time;
    }
    incident.range.last = entry.seq;
    incident.end = entry.time;
  });
}

}  // namespace

Incident gather_incident(const store::Reader& log, Range range, const Filter& filter,
                         const Progress& progress) {
  Incident incident{.range = range,
                    .verification = verify(log, {.progress = progress, .live_only = true})};
  const Filter by_whom{.agent = filter.agent, .session = filter.session};

  // A report on a damaged log is wanted most of all, so it shows what can be read.
  const auto as_far_as_possible = [&](const auto& work) {
    try {
      work();
    } catch (const std::exception& fault) {
      if (incident.verification && !incident.verification->damage) throw;
      incident.cut_short = fault.what();
    }
  };
  as_far_as_possible([&] { frame(incident, log, by_whom, progress); });
  as_far_as_possible([&] {
    store::Index index{log};
    Narrator narrator{index};
    Gatherer gatherer{incident, by_whom};
    const std::uint64_t before = std::max(incident.range.first - 1, log.archived());
    gatherer.start_from(store::history_at(log, before).world);
    each_in(log, incident.range, progress,
            [&](const Record& record) { gatherer.take(record, narrator.tell(record)); });
  });
  return incident;
}

}  // namespace tipstaff::replay
