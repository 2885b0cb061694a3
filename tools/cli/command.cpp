#include "tools/cli/command.hpp"

#include <fmt/core.h>

#include <exception>
#include <utility>

namespace tipstaff::cli {

void on_run(CLI::App& command, std::function<Result<int>()> body, int failure_status) {
  command.callback([body = std::move(body), failure_status] {
    Result<int> status;
    try {
      status = body();
    } catch (const std::exception& fault) {
      status = failure(fault.what());
    }
    if (!status) fmt::print(stderr, "tipstaff: {}\n", status.error());
    throw CLI::RuntimeError(status.value_or(failure_status));
  });
}

}  // namespace tipstaff::cli
