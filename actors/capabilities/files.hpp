#pragma once

#include <memory>

#include "actors/capabilities/bearer.hpp"
#include "actors/ports/files.hpp"
#include "kernel/tool/file_call.hpp"

namespace tipstaff::capabilities {

class Session;

/// The file tools in one folder, for one session. schemas/files.capnp specifies them.
class Files : public std::enable_shared_from_this<Files> {
 public:
  /// Whoever makes one vouches that the session may use `root`. `workspace` is what the policy's
  /// `sandbox.private` is relative to. Both are absolute and free of links.
  Files(const Bearer& bearer, AgentName agent, SessionId session, actors::FileRoot root,
        std::string workspace);

  /// A bad path is refused as `invalid`, one that leads outside or to a protected file as
  /// `forbidden`, and a missing file as `unknown`.
  void use(files::Request request, Then<files::Outcome> then);

 private:
  struct Use;

  void describe(const std::shared_ptr<Use>& use);
  void judge(const std::shared_ptr<Use>& use, tool::FileCall call);
  void prepare(const std::shared_ptr<Use>& use);
  void perform(const std::shared_ptr<Use>& use);
  void account(const std::shared_ptr<Use>& use, actors::FileReport report);
  [[nodiscard]] std::optional<std::string> cause_of_taint(
      const Use& use, const std::vector<std::string>& read) const;

  Bearer bearer_;
  AgentName agent_;
  SessionId id_;
  std::shared_ptr<Session> session_;
  actors::FileRoot root_;
  std::string workspace_;
};

}  // namespace tipstaff::capabilities
