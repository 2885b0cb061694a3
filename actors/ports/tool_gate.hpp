// A session as a gateway or a hook uses it, from a process of its own. schemas/api.capnp says what
// each call means. The calls block, and a daemon that cannot be reached is a refusal.
#pragma once

#include <string>
#include <vector>

#include "actors/capabilities/answer.hpp"
#include "schemas/api.values.hpp"

namespace tipstaff::actors {

class ToolGate {
 public:
  virtual ~ToolGate() = default;

  virtual Answer<std::vector<std::string>> define(const std::string& server,
                                                  const std::vector<std::string>& definitions) = 0;
  virtual Answer<api::Ruling> ask(const api::Call& call) = 0;

  /// Waits this long for the answer to `asked`, and spends it. While there is none it gives
  /// `asked`.
  virtual Answer<api::Ruling> follow(const api::Call& call, const api::Ruling& asked,
                                     Duration patience) = 0;
  virtual Answer<void> withdraw(const ApprovalId& approval) = 0;
  virtual Answer<void> finish(const AttemptId& attempt, const std::string& failure) = 0;

  virtual Answer<void> raise_taint(const std::string& cause) = 0;
  virtual Answer<api::Content> report(const std::string& source, const std::string& text) = 0;
};

}  // namespace tipstaff::actors
