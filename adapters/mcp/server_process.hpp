#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "adapters/os/fd.hpp"
#include "kernel/base/result.hpp"
#include "schemas/scalars.hpp"

namespace tipstaff::mcp {

/// A server on two pipes, or the launcher that carries one. Dropping it ends the process.
class ServerProcess {
 public:
  /// A launcher also gets a line to the gateway, as its descriptor 3. It writes its session's token
  /// there, shuts it when the server has ended, and keeps the session until the gateway hangs up.
  static Result<ServerProcess> start(std::vector<std::string> command, bool is_launcher);

  ServerProcess(ServerProcess&& other) noexcept = default;
  ~ServerProcess();

  /// Waits for it. Empty when the launcher has failed, and has said why.
  Result<std::string> read_token(Duration patience);

  /// Asks it to end, if it has not, and gives its status as a shell would.
  int stop();

  /// Does not block.
  os::Fd input;
  os::Fd output;
  os::Fd line;

 private:
  ServerProcess() = default;

  pid_t pid_ = 0;
  /// Readable once it has ended. Closed once it has been reaped.
  os::Fd process_;
};

}  // namespace tipstaff::mcp
