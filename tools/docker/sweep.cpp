#include "tools/docker/sweep.hpp"

#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>
#include <map>
#include <set>

#include "adapters/os/files.hpp"
#include "adapters/sandbox/container_folder.hpp"
#include "tools/docker/berth.hpp"

namespace tipstaff::keeper {
namespace {

Result<std::string> remove_orphan(const docker::Engine& engine, const std::string& name) {
  const auto state = engine.inspect(name);
  if (!state) return failure(state.error());

  std::string fate = fmt::format("had ended with status {}", state->status);
  if (state->out_of_memory) fate = "had run out of memory";
  if (state->running) fate = "was still running";
  return engine.kill(name).and_then([&] { return engine.remove(name); }).map([&] {
    return fate + ", and was removed";
  });
}

/// `abandoned` names the folders that were left for this engine.
Result<void> sweep_engine(const Path& home, const Path& socket, std::set<std::string> abandoned) {
  const Path all = home / sandbox::containers_folder;
  const auto engine = docker::Engine::connect(socket);
  if (!engine) return failure(engine.error());
  const auto found = engine->labelled(fmt::format("{}={}", home_label, home.string()));
  if (!found) return failure(found.error());

  // A folder is made before its container and removed after it, so one without is nobody's.
  std::error_code error;
  for (const std::string& name : *found) {
    if (!std::filesystem::exists(all / name, error) && engine->inspect(name)) {
      abandoned.insert(name);
    }
  }

  Result<void> outcome;
  for (const std::string& name : abandoned) {
    const auto fate = std::ranges::count(*found, name) != 0
                          ? remove_orphan(*engine, name)
                          : Result<std::string>{"was stopped and removed"};
    if (!fate) {
      outcome = failure(fate.error());
      continue;
    }
    fmt::print("{}\tits launcher died; the container {} {}\n",
               os::read_file(all / name / sandbox::owner_file).value_or(""), name, *fate);
    std::filesystem::remove_all(all / name, error);
  }
  return outcome;
}

}  // namespace

Result<void> sweep(const Path& home) {
  const Path all = home / sandbox::containers_folder;
  std::map<Path, std::set<std::string>> by_engine;
  std::error_code error;

  os::Fd no_keeper_starts = lock_folder(all, LOCK_EX);
  for (const auto& entry : std::filesystem::directory_iterator{all, error}) {
    if (!lock_folder(entry.path(), LOCK_EX | LOCK_NB)) continue;
    const std::string socket = os::read_file(entry.path() / sandbox::engine_file).value_or("");
    if (socket.empty()) {
      std::filesystem::remove_all(entry.path(), error);
    } else {
      by_engine[socket].insert(entry.path().filename());
    }
  }
  no_keeper_starts.reset();

  Result<void> outcome;
  for (const auto& [socket, abandoned] : by_engine) {
    if (auto swept = sweep_engine(home, socket, abandoned); !swept) outcome = swept;
  }
  return outcome;
}

}  // namespace tipstaff::keeper
