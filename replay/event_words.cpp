#include "replay/event_words.hpp"

#include <fmt/core.h>

#include <type_traits>

#include "kernel/action/action.hpp"
#include "kernel/approval/scope.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/content/notice.hpp"
#include "kernel/machine/leaves.hpp"
#include "kernel/render/record.hpp"
#include "kernel/text/printable.hpp"
#include "kernel/text/time.hpp"

namespace tipstaff::replay {
namespace {

using text::printable;

/// Events that another actor's event, or a verdict, already tells.
using Bookkeeping =
    std::variant<registry::Issued, registry::Revoked, gate::SessionRenewed, gate::QuestionApproved,
                 gate::QuestionClaimed, gate::QuestionClosed, gate::WaiterJoined, gate::WaiterLeft,
                 gate::WorkBegun, gate::WorkDone, gate::GrantUsed, gate::UserSpoke,
                 gate::ConsentUsed, gate::CanaryLeaked, gate::SecretUsed, gate::ResumeCleared,
                 gate::TaskResumed, gate::TaskForgotten, approval::Opened, lease::Event,
                 hold::Event, gate::FoldersShared, gate::StainResolved, exec::Requested,
                 exec::Admitted, exec::Ended, gate::TicketEvent, gate::SandboxEvent>;

std::string short_hex(const Digest& digest) {
  return hex(digest).substr(0, 12);
}

std::string taint_words(const Taint& taint, const SessionId& session) {
  if (taint.session == session) return "the session " + printable(taint.cause);
  return fmt::format("session {} {}", printable(taint.session.text), printable(taint.cause));
}

std::string_view handover_words(gate::Handover handover) {
  switch (handover) {
    case gate::Handover::taken:
      return "a person took control of the browser";
    case gate::Handover::login:
      return "the browser was given to a person, to log in privately";
    case gate::Handover::handed_back:
      return "the browser was handed back to the agent";
    case gate::Handover::lapsed:
      break;
  }
  return "the browser went back to the agent, since the person had gone";
}

struct Wording {
  using Told = std::optional<Entry>;

  const Record& record;
  const Event& event;

  static Told about(Topic topic, const std::string& id, std::string words) {
    return Entry{.topic = topic, .id = id, .words = std::move(words)};
  }

  static Told in(const SessionId& session, Topic topic, std::string words) {
    return Entry{.session = session, .topic = topic, .words = std::move(words)};
  }

  [[nodiscard]] Told own(Topic topic, std::string words) const {
    return about(topic, record.stream.id, std::move(words));
  }

  template <class Other>
  Told operator()(const Other& other) const {
    if constexpr (can_hold<Other, Bookkeeping>) {
      return std::nullopt;
    } else {
      Entry entry{.id = record.stream.id, .words = render::headline(event)};
      if constexpr (requires { entry.session = other.session; }) entry.session = other.session;
      return entry;
    }
  }

  Told operator()(const registry::AgentAdded& added) const {
    return Entry{.agent = added.name, .words = "agent added"};
  }

  Told operator()(const registry::AgentRemoved& removed) const {
    return Entry{.agent = removed.name, .words = "agent removed"};
  }

  Told operator()(const registry::SecretSet& set) const {
    return in({}, Topic::other,
              fmt::format("the secret {} was set", printable(set.secret.name.text)));
  }

  Told operator()(const gate::PolicyRecorded& recorded) const {
    return in({}, Topic::policy,
              fmt::format("policy {} recorded from {}", short_hex(recorded.policy.digest),
                          printable(recorded.policy.source.path)));
  }

  Told operator()(const gate::PolicyApplied& applied) const {
    return in({}, Topic::policy,
              fmt::format("policy {} is now the default", short_hex(applied.digest)));
  }

  Told operator()(const gate::SessionOpened& opened) const {
    const gate::Session& session = opened.session;
    std::string words = fmt::format("session opened by the {}", name_of(session.by));
    if (session.parent) words += " for session " + printable(session.parent->text);
    if (session.policy) words += " under policy " + short_hex(*session.policy);
    if (session.unattended) words += ", unattended";
    return in(session.id, Topic::session, std::move(words));
  }

  Told operator()(const gate::SessionClosed& closed) const {
    return in(closed.session, Topic::session, "session closed");
  }

  Told operator()(const gate::TaintRaised& raised) const {
    return in(raised.lease.session, Topic::taint,
              "tainted: " + taint_words(raised.lease.taint, raised.lease.session));
  }

  Told operator()(const gate::TaintLapsed& lapsed) const {
    return about(Topic::taint, lapsed.lease.text, "the taint lease lapsed");
  }

  Told operator()(const gate::TaintHeld& held) const {
    return in(held.session, Topic::taint,
              "the agent's taint is held until " + text::format_instant(held.until));
  }

  Told operator()(const gate::BrowserPassed& passed) const {
    return in(passed.session, Topic::session, std::string{handover_words(passed.handover)});
  }

  Told operator()(const gate::FilesMarked& marked) const {
    const std::size_t others = marked.paths.size() - 1;
    return in(
        marked.session, Topic::taint,
        fmt::format("written while tainted, and so private: {}{}", printable(marked.paths.at(0)),
                    others == 0 ? "" : fmt::format(" and {} more", others)));
  }

  Told operator()(const gate::MarksCleared& cleared) const {
    return in({}, Topic::taint, "a person cleared the private files at " + printable(cleared.path));
  }

  Told operator()(const gate::UntrustedSeen& seen) const {
    return in(seen.session, Topic::taint,
              "untrusted content: " + taint_words(seen.untrusted, seen.session));
  }

  Told operator()(const gate::ContentReceived& received) const {
    const auto* input = as<gate::Receive>(record.input);
    if (input == nullptr || input->session != received.session) return std::nullopt;
    return in(received.session, Topic::content,
              fmt::format("received {} tokens of {} content from {}", input->tokens,
                          name_of(input->trust), printable(input->source)));
  }

  Told operator()(const gate::ToolPinned& pinned) const {
    return in({}, Topic::policy,
              fmt::format("the tool {} of {} was pinned as {}", printable(pinned.tool),
                          printable(pinned.server), short_hex(pinned.definition)));
  }

  Told operator()(const gate::ContentScanned& scanned) const {
    std::string_view what = "the content";
    if (const auto* screen = as<gate::Screen>(record.input)) {
      // A reply is not searched for injections.
      const bool inbound = !screen->hits.empty() && screen->hits[0].concern == Concern::injection;
      what = inbound ? "a tool's definition" : "a reply";
    }
    return in(scanned.session, Topic::content,
              fmt::format("{} was {}: {}", what,
                          scanned.scan.result == ScanResult::block ? "blocked" : "flagged",
                          content::describe_hits(scanned.scan)));
  }

  Told operator()(const registry::PluginLocked& locked) const {
    return in({}, Topic::other,
              fmt::format("the plugin {} was installed, as {}", printable(locked.lock.name),
                          printable(locked.lock.integrity)));
  }

  Told operator()(const registry::PluginRemoved& removed) const {
    return in({}, Topic::other, fmt::format("the plugin {} was removed", printable(removed.name)));
  }

  Told operator()(const gate::QuestionAsked& asked) const {
    if (std::holds_alternative<Verdict>(record.result.reply)) return std::nullopt;
    return about(Topic::question, asked.question.id.text,
                 "asked again about " + summary_of(asked.question.action));
  }

  Told operator()(const gate::WorkInterrupted& work) const {
    return about(Topic::outcome, work.attempt.text,
                 "interrupted: it may have happened, and is not repeated");
  }

  Told operator()(const gate::GrantGiven& given) const {
    return about(Topic::grant, given.grant.id.text, "granted " + describe(given.grant));
  }

  Told operator()(const gate::GrantRevoked& revoked) const {
    return about(Topic::grant, revoked.grant.text, "the grant was revoked");
  }

  Told operator()(const gate::GrantEnded& ended) const {
    return about(Topic::grant, ended.grant.text, "the grant ended");
  }

  Told operator()(const gate::ResumeDue& due) const {
    return about(Topic::answer, due.resume.approval.text,
                 fmt::format("the parked task is told: {}", name_of(due.resume.outcome)));
  }

  Told operator()(const approval::Approved& approved) const {
    return own(Topic::answer, fmt::format("approved ({}) by {}", approval::word_for(approved.scope),
                                          printable(approved.by)));
  }

  Told operator()(const approval::Denied& denied) const {
    return own(Topic::answer, "refused by " + printable(denied.by));
  }

  Told operator()(const approval::Spent& spent) const {
    if (spent.attempt == AttemptId{})
      return own(Topic::answer, "the approval was spent on a grant");
    return own(Topic::answer, "the approval was spent by attempt " + printable(spent.attempt.text));
  }

  Told operator()(const approval::Expired& /*expired*/) const {
    return own(Topic::answer, "the question expired");
  }

  Told operator()(const approval::Withdrawn& /*withdrawn*/) const {
    return own(Topic::answer, "the question was withdrawn");
  }

  Told operator()(const exec::Started& /*started*/) const {
    return own(Topic::exec, "the command started");
  }

  Told operator()(const exec::Finished& finished) const {
    return own(Topic::exec, "the command " + describe(finished.exit));
  }
};

std::string_view ending_words(Ending ending) {
  switch (ending) {
    case Ending::exited:
      return "exited";
    case Ending::signalled:
      return "was killed";
    case Ending::timed_out:
      return "timed out";
    case Ending::out_of_memory:
      return "ran out of memory";
    case Ending::too_many_processes:
      return "started too many processes";
    case Ending::refused:
      return "was refused";
    case Ending::interrupted:
      break;
  }
  return "was interrupted";
}

}  // namespace

std::optional<Entry> entry_for(const Record& record, const Event& event) {
  std::optional<Entry> entry;
  visit_leaf(event, [&](const auto& leaf) { entry = Wording{record, event}(leaf); });
  return entry;
}

std::string describe(const Exit& exit) {
  std::string words = fmt::format("{} with status {}", ending_words(exit.ending), exit.status);
  if (!exit.detail.empty()) words += ": " + printable(exit.detail);
  return words;
}

std::string describe(const Grant& grant) {
  return fmt::format("{} ({}{}) until {}", approval::describe(grant.access),
                     approval::word_for(grant.scope), grant.tainted ? ", also while tainted" : "",
                     text::format_instant(grant.expires));
}

}  // namespace tipstaff::replay
