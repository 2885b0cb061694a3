// Sandboxes that the daemon runs. schemas/sandbox.capnp specifies them.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "actors/capabilities/launch.hpp"
#include "actors/ports/sandboxes.hpp"

namespace tipstaff::capabilities {

class Files;
class Process;

/// What the opening capability adds to the caller's options. None of it may come from an agent.
struct SandboxTerms {
  /// For each of its commands. With a `parent`, the sandbox closes with that session.
  LaunchTerms launch;
  /// Shared in every phase, beside the policy's mounts. One at /workspace takes that place. The
  /// gate does not know of them, so whoever shares a private one raises the taint.
  std::vector<actors::SharedFolder> folders;
  /// The host's folder behind the home. Empty for one that goes with the sandbox.
  std::string home;
};

struct BegunProcess {
  api::Begun facts;
  /// Null when the command was denied.
  std::shared_ptr<Process> process;
};

/// A command that has ended. One that was denied has the ending `refused`, and the explanation as
/// its detail.
struct Completed {
  api::Begun facts;
  Exit exit;
  std::string out;
  std::string err;
  std::vector<std::string> notices;
  /// Some output was left out.
  bool truncated = false;
};

class Sandbox : public std::enable_shared_from_this<Sandbox> {
 public:
  Sandbox(const Bearer& bearer, SandboxTerms terms, api::SandboxOptions options,
          std::unique_ptr<actors::Premises> premises);
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  void exec(api::ExecRequest request, Then<BegunProcess> then);

  /// Gives the command `input`, and answers when it has ended. Of each stream, the first
  /// `most_output` bytes are kept. Dropping the subscription cancels it, and `then` is not called.
  [[nodiscard]] actors::Subscription run(api::ExecRequest request, std::string input,
                                         std::size_t most_output, Then<Completed> then);

  void files(const std::string& place, const Then<std::shared_ptr<Files>>& then);
  void close(const Then<void>& then);

  /// What a command of the present phase sees under the present policy, /workspace first. It
  /// refuses once the sandbox is closed or the token is revoked.
  [[nodiscard]] Answer<std::vector<actors::SharedFolder>> folders() const;

  [[nodiscard]] const Bearer& bearer() const { return bearer_; }
  [[nodiscard]] const AgentName& agent() const { return terms_.launch.agent; }
  /// Empty for a sandbox that a person opened.
  [[nodiscard]] const std::optional<SessionId>& session() const { return terms_.launch.parent; }
  [[nodiscard]] const api::SandboxOptions& options() const { return options_; }

 private:
  [[nodiscard]] Answer<std::shared_ptr<const policy::Policy>> policy() const;
  [[nodiscard]] Answer<std::vector<actors::SharedFolder>> folders_in(const policy::Policy& policy,
                                                                     SandboxPhase phase) const;
  [[nodiscard]] Answer<void> is_clear_for(SandboxPhase phase);
  Answer<api::Launch> launch_for(const api::ExecRequest& request);
  Answer<BegunProcess> take_up(const api::ExecRequest& request, const api::Launch& launch,
                               Launched launched);
  /// Those of a command's folders that outlast the sandbox.
  [[nodiscard]] SharedFolders lasting_folders(const actors::JobOrder& order) const;
  void shut(const std::string& why);
  void record_closing() const;

  Bearer bearer_;
  SandboxTerms terms_;
  api::SandboxOptions options_;
  /// Null once it is closed.
  std::shared_ptr<actors::Premises> premises_;
  /// Of its latest command. The gate decides which may follow.
  SandboxPhase phase_ = SandboxPhase::run;
  bool used_ = false;
  std::vector<std::weak_ptr<Process>> processes_;
  actors::Subscription session_watch_;
};

/// Nothing is recorded or made before its first command, but for its folders.
void open_sandbox(const Bearer& bearer, SandboxTerms terms, api::SandboxOptions options,
                  const Then<std::shared_ptr<Sandbox>>& then);

}  // namespace tipstaff::capabilities
