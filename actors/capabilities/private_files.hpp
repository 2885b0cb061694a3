// Taint on first read: keeps the gate told of what commands do with private files.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "actors/capabilities/answer.hpp"
#include "actors/ports/files.hpp"
#include "actors/runtime.hpp"

namespace tipstaff::capabilities {

/// The host's folders that a command can reach, and that outlast it. Absolute and free of links.
struct SharedFolders {
  /// What `sandbox.private` is relative to. Empty when there is none.
  std::string workspace;
  std::vector<std::string> writable;
  std::vector<std::string> readable;
};

struct BoundSession {
  const gate::Session* session = nullptr;
  /// Null when the session has closed.
  std::shared_ptr<const policy::Policy> policy;
};

BoundSession bound_session(const World& world, const AgentName& agent, const SessionId& id);

class PrivateFiles {
 public:
  /// Taints the commands that ran unwatched while the daemon was away.
  PrivateFiles(actors::Runtime& runtime, actors::FileSystem& files);
  PrivateFiles(const PrivateFiles&) = delete;
  PrivateFiles& operator=(const PrivateFiles&) = delete;
  ~PrivateFiles() = default;

  /// Comes before the session's command starts. It is then watched, or tainted, until it closes.
  void watch(const AgentName& agent, const SessionId& session, SharedFolders folders,
             Then<void> then);

  /// Comes once the command is gone, and before its session closes: marks what it wrote while
  /// tainted. Without this, a later run finds that out, less exactly.
  void sweep(const AgentName& agent, const SessionId& session, Then<void> then);

  /// Taints the watched commands that can see any of these paths, which a tainted session is about
  /// to write.
  void expect_writes(const std::vector<std::string>& paths);

 private:
  struct Watcher {
    AgentName agent;
    SharedFolders folders;
    /// As the policy had them when the watch began.
    std::vector<std::string> private_paths;
    actors::FileWatch watch;
    /// When it was last known to be clean.
    Instant quiet;
    bool clean = true;
    /// The cause of a raise that the gate has yet to take.
    std::optional<std::string> owed;
  };

  void resolve_stains(const std::vector<std::string>& folders, std::function<void()> resolved);
  void arm(const AgentName& agent, const SessionId& session, SharedFolders folders);
  void finish_arming(const SessionId& session, const Then<void>& then);
  void raise(const SessionId& session, std::string cause);
  void tell_gate(const SessionId& session, const Watcher& watcher, const std::string& cause);
  void catch_up();
  void review();
  void see(const Record& record);

  actors::Runtime& runtime_;
  actors::FileSystem& files_;
  std::map<SessionId, Watcher> watchers_;
  bool owing_ = false;
  actors::Subscription timer_;
  actors::Subscription following_;
  actors::Subscription looking_;
};

}  // namespace tipstaff::capabilities
