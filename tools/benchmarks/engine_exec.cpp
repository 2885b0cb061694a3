// Runs a command in a container through the engine's own exec. It is a peer in
// tools/benchmarks/docker.py, and how the tests drive that part of the engine's client.
#include <fmt/core.h>

#include <csignal>

#include "adapters/docker/engine.hpp"

namespace tipstaff::docker {
namespace {

Result<int> follow(const Engine& engine, Execution execution) {
  while (const auto more = execution.streams.read()) {
    fmt::print(stdout, "{}", more->output);
    fmt::print(stderr, "{}", more->errors);
  }
  // The streams can end a moment before the engine knows the status.
  for (;;) {
    const auto status = engine.status_of(execution);
    if (!status) return failure(status.error());
    if (*status) return **status;
  }
}

Result<int> execute(const std::vector<std::string>& words) {
  if (words.size() < 4) {
    return failure("use: SOCKET CONTAINER SIZE COMMAND..., where SIZE is a terminal's side, or 0");
  }
  const auto engine = Engine::connect(words[0]);
  if (!engine) return failure(engine.error());

  const auto size = static_cast<unsigned>(std::stoul(words[2]));
  auto execution = engine->exec(words[1], {words.begin() + 3, words.end()}, size != 0);
  if (!execution) return failure(execution.error());
  const auto sized = size == 0 ? Result<void>{} : engine->resize(*execution, size, size);
  return sized.and_then([&] { return follow(*engine, std::move(*execution)); });
}

}  // namespace
}  // namespace tipstaff::docker

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  const auto status = tipstaff::docker::execute({argv + 1, argv + argc});
  if (!status) fmt::print(stderr, "{}\n", status.error());
  return status.value_or(125);
}
