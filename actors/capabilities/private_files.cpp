#include "actors/capabilities/private_files.hpp"

#include <algorithm>

#include "kernel/gate/private_files.hpp"
#include "kernel/machine/leaves.hpp"
#include "kernel/text/safe_path.hpp"

namespace tipstaff::capabilities {
namespace {

/// How long before a read a file may have been written, and still count as written after it.
constexpr Duration review_interval{100};

/// File times come from a clock that lags by up to one tick.
constexpr Duration file_clock_lag{10};

gate::Paths all_of(const SharedFolders& folders) {
  gate::Paths all = folders.writable;
  all.insert(all.end(), folders.readable.begin(), folders.readable.end());
  if (!folders.workspace.empty()) all.push_back(folders.workspace);
  return all;
}

std::string cause_of(const actors::Sighting& seen, const gate::Paths& marked,
                     const std::string& workspace) {
  const auto holds = [&](const std::string& mark) { return text::is_at_or_below(seen.path, mark); };
  std::string file = gate::shown_path(seen.path, workspace);
  if (std::ranges::any_of(marked, holds)) file += ", which was written while tainted";

  using enum actors::Sighting::What;
  switch (seen.what) {
    case read:
      return "read " + file;
    case changed:
      return "linked or changed " + file;
    case moved:
      return "moved " + file;
    case appeared:
      return "could read the new " + file;
    case doubt:
      break;
  }
  return "could read private files unseen: " + seen.path;
}

std::string sharing(const std::string& folder) {
  return "could read what a tainted session writes in " + folder;
}

actors::ReplyHandler pass_refusal(Then<void> then) {
  return [then = std::move(then)](const Reply& reply) {
    if (const auto* refusal = std::get_if<Refusal>(&reply)) return then(refused(*refusal));
    then({});
  };
}

}  // namespace

BoundSession bound_session(const World& world, const AgentName& agent, const SessionId& id) {
  const gate::Gate* gate = find_gate(world, agent);
  const gate::Session* session = gate == nullptr ? nullptr : gate::find_session(*gate, id);
  return {session, session == nullptr ? nullptr : gate::policy_of(*gate, *session)};
}

PrivateFiles::PrivateFiles(actors::Runtime& runtime, actors::FileSystem& files)
    : runtime_{runtime},
      files_{files},
      following_{runtime.follow([this](const Record& record) { see(record); })},
      looking_{runtime.before_inputs([this] { catch_up(); })} {
  for (const auto& [stream, exec] : runtime_.world().execs) {
    const auto [session, policy] = bound_session(runtime_.world(), stream.agent, exec.session);
    if (policy && !session->taint && exec.phase >= exec::Phase::running &&
        (gate::is_given_private(*policy, exec.command) ||
         gate::narrow_private_paths(*policy, exec.command.workspace))) {
      watchers_[exec.session] = {.agent = stream.agent, .quiet = session->opened};
      raise(exec.session, "could read private files unseen while the daemon was away");
    }
  }
}

void PrivateFiles::watch(const AgentName& agent, const SessionId& session, SharedFolders folders,
                         Then<void> then) {
  const auto [state, policy] = bound_session(runtime_.world(), agent, session);
  if (!policy) return then(refused(RefusalCode::unknown, "the session has closed"));

  if (watchers_.contains(session)) return finish_arming(session, then);

  if (!gate::narrow_private_paths(*policy, folders.workspace)) {
    // The policy may have been narrow when the command was launched.
    const auto tell = [&](gate::Input input) {
      runtime_.submit(gate_stream(agent), std::move(input), pass_refusal(then));
    };
    const auto exec = runtime_.world().execs.find(exec_stream(agent, state->exec.value()));
    if (exec == runtime_.world().execs.end()) return then({});
    const Command& command = exec->second.command;
    if (!state->taint && gate::is_given_private(*policy, command)) {
      return tell(gate::Raise{session, "could read the workspace's private files"});
    }
    if (!command.placement || folders.writable.empty()) return then({});
    return tell(gate::ShareFolders{session, folders.writable});
  }

  resolve_stains(all_of(folders), [=, this, then = std::move(then)] {
    runtime_.submit(gate_stream(agent), gate::Input{gate::ShareFolders{session, folders.writable}},
                    pass_refusal([=, this](const Answer<void>& shared) {
                      if (!shared) return then(shared);
                      arm(agent, session, folders);
                      finish_arming(session, then);
                    }));
  });
}

/// A stain that is left, as when the log fails, taints in `review`.
void PrivateFiles::resolve_stains(const gate::Paths& folders, std::function<void()> resolved) {
  const std::vector<gate::HeldStain> stains = gate::stains_on(runtime_.world(), folders);
  if (stains.empty()) return resolved();

  const auto left = std::make_shared<std::size_t>(stains.size());
  const auto count_one = [left, resolved = std::move(resolved)](const Reply&) {
    if (--*left == 0) resolved();
  };
  for (const gate::HeldStain& held : stains) {
    files_.sweep({.folders = {held.stain.folder}, .since = held.stain.since - file_clock_lag},
                 [this, held, count_one](gate::Paths found) {
                   runtime_.submit(gate_stream(held.agent),
                                   gate::Input{gate::ResolveStain{held.stain, std::move(found)}},
                                   count_one);
                 });
  }
}

void PrivateFiles::arm(const AgentName& agent, const SessionId& session, SharedFolders folders) {
  const World& world = runtime_.world();
  const auto policy = bound_session(world, agent, session).policy;
  if (!policy || watchers_.contains(session)) return;

  // What was opened before now must not count against this command.
  runtime_.catch_up();
  Watcher& watcher = watchers_[session] = {.agent = agent,
                                           .folders = std::move(folders),
                                           .private_paths = policy->sandbox.private_paths,
                                           .quiet = runtime_.loop().now()};
  const std::string& workspace = watcher.folders.workspace;
  const auto named = gate::narrow_private_paths(*policy, workspace);
  if (!named) return raise(session, "could read the workspace's private files");

  const gate::Paths visible = all_of(watcher.folders);
  const actors::WatchOrder order{*named, gate::marks_in(world, visible), visible};
  watcher.watch = files_.watch(order, [=, this](const actors::Sighting& seen) {
    raise(session, cause_of(seen, order.marked, workspace));
  });
  review();
}

/// The command must not start before its watch is whole, or it has been tainted instead.
void PrivateFiles::finish_arming(const SessionId& session, const Then<void>& then) {
  const auto found = watchers_.find(session);
  if (found == watchers_.end() || !found->second.watch.rest) {
    return runtime_.when_recorded(pass_refusal(then));
  }
  actors::FileWatch& watch = found->second.watch;
  watch = std::exchange(watch.rest, {})();
  runtime_.loop().post([this, session, then] { finish_arming(session, then); });
}

void PrivateFiles::sweep(const AgentName& agent, const SessionId& session, Then<void> then) {
  if (!watchers_.contains(session)) return then({});

  runtime_.catch_up();
  runtime_.when_recorded(pass_refusal([=, this](const Answer<void>& recorded) {
    const auto [state, policy] = bound_session(runtime_.world(), agent, session);
    const auto watcher = watchers_.find(session);
    if (!recorded || !policy || !state->taint || watcher == watchers_.end()) return then(recorded);

    const auto named = gate::narrow_private_paths(*policy, watcher->second.folders.workspace);
    const actors::SweepOrder order{.folders = state->folders,
                                   .since = watcher->second.quiet - file_clock_lag,
                                   .known = named.value_or(gate::Paths{}),
                                   .files = watcher->second.watch.files};
    files_.sweep(order, [=, this](gate::Paths found) {
      runtime_.submit(gate_stream(agent),
                      gate::Input{gate::MarkFiles{session, std::move(found), true}},
                      pass_refusal(then));
    });
  }));
}

void PrivateFiles::expect_writes(const gate::Paths& paths) {
  for (const auto& [session, watcher] : watchers_) {
    const gate::Paths visible = all_of(watcher.folders);
    const auto shared = std::ranges::find_if(
        visible, [&](const std::string& folder) { return gate::overlap(folder, paths); });
    if (shared != visible.end()) raise(session, sharing(*shared));
  }
}

void PrivateFiles::raise(const SessionId& session, std::string cause) {
  const auto found = watchers_.find(session);
  if (found == watchers_.end() || !std::exchange(found->second.clean, false)) return;

  found->second.owed = std::move(cause);
  owing_ = true;
  runtime_.forewarn(found->second.agent);
  runtime_.catch_up();
}

void PrivateFiles::tell_gate(const SessionId& session, const Watcher& watcher,
                             const std::string& cause) {
  const auto owe_again = [this, session, cause](const Reply& reply) {
    const auto* refusal = std::get_if<Refusal>(&reply);
    const auto found = watchers_.find(session);
    if (refusal == nullptr || refusal->code != RefusalCode::unavailable) return;
    if (found != watchers_.end()) found->second.owed = cause;
    owing_ = true;
  };
  runtime_.submit(gate_stream(watcher.agent), gate::Input{gate::Raise{session, cause}}, owe_again);

  // It has the data already, and does not wait for the record before it writes.
  expect_writes(watcher.folders.writable);
}

void PrivateFiles::catch_up() {
  if (watchers_.empty()) return;
  files_.drain();

  while (!runtime_.outage() && std::exchange(owing_, false)) {
    for (auto& [session, watcher] : watchers_) {
      if (const auto cause = std::exchange(watcher.owed, {})) tell_gate(session, watcher, *cause);
    }
  }
}

/// Looks for the reasons to taint that no file event shows.
void PrivateFiles::review() {
  const Instant now = runtime_.loop().now();
  runtime_.catch_up();

  const World& world = runtime_.world();
  for (auto& [id, watcher] : watchers_) {
    const auto [session, policy] = bound_session(world, watcher.agent, id);
    const gate::Paths visible = all_of(watcher.folders);
    if (!watcher.clean || !policy || session->taint) {
      watcher.clean = false;
      watcher.watch.subscription.reset();
      watcher.watch.rest = nullptr;
    } else if (policy->sandbox.private_paths != watcher.private_paths) {
      raise(id, "could read files that a new policy makes private");
    } else if (const auto folder = gate::shared_with_tainted(world, visible)) {
      raise(id, sharing(*folder));
    } else if (const auto stains = gate::stains_on(world, visible); !stains.empty()) {
      raise(id, sharing(stains.front().stain.folder));
    } else {
      watcher.quiet = now;
    }
  }

  const auto is_clean = [](const auto& entry) { return entry.second.clean; };
  timer_ = std::ranges::any_of(watchers_, is_clean)
               ? runtime_.loop().at(now + review_interval, [this] { review(); })
               : nullptr;
}

void PrivateFiles::see(const Record& record) {
  if (watchers_.empty()) return;

  bool matters = false;
  for (const Event& event : record.result.events) {
    if (const auto* closed = as<gate::SessionClosed>(event)) watchers_.erase(closed->session);
    if (const auto* marked = as<gate::FilesMarked>(event)) expect_writes(marked->paths);
    matters = matters || is<gate::TaintRaised>(event) || is<gate::PolicyApplied>(event) ||
              is<gate::FoldersShared>(event);
  }
  if (matters) review();
}

}  // namespace tipstaff::capabilities
