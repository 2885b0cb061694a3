#include "tools/daemon/orphans.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <sstream>

#include "adapters/sandbox/container_folder.hpp"
#include "adapters/sandbox/process.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::daemon {
namespace {

constexpr Duration sweep_interval = std::chrono::milliseconds{500};
constexpr int status_interrupted = 125;

void empty_warm_pool(const os::Home& home) {
  std::error_code ignored;
  std::filesystem::remove_all(home.root / sandbox::spares_folder, ignored);
}

}  // namespace

Orphans::Orphans(actors::Runtime& runtime, Children& children, os::Home home)
    : runtime_{runtime},
      children_{children},
      home_{std::move(home)},
      following_{runtime.follow([this](const Record& record) { see(record); })} {
  empty_warm_pool(home_);
  sweep();
}

Orphans::~Orphans() {
  empty_warm_pool(home_);
}

void Orphans::see(const Record& record) {
  if (std::get_if<exec::Detach>(std::get_if<exec::Input>(&record.input)) != nullptr) sweep();
}

bool Orphans::any_detached() const {
  return std::ranges::any_of(runtime_.world().execs, [](const auto& entry) {
    return entry.second.detached_until != Instant{};
  });
}

void Orphans::sweep() {
  std::error_code absent;
  if (sweeping_ || std::filesystem::is_empty(home_.root / sandbox::containers_folder, absent) ||
      absent) {
    return;
  }
  auto made = sandbox::memory_file("");
  if (!made) return spdlog::warn("cannot look for orphaned containers: {}", made.error());
  const auto output = std::make_shared<os::Fd>(std::move(*made));

  const auto ended = [this, output](int status) {
    sweeping_ = false;
    std::istringstream lines{sandbox::memory_content(*output)};
    for (std::string line; std::getline(lines, line);) {
      record_fate(line);
    }
    // A keeper may still be at work on the container of a launcher that has just died.
    if (status != 0 || !any_detached()) return;
    timer_ = runtime_.loop().at(runtime_.loop().now() + sweep_interval, [this] { sweep(); });
  };
  const auto started =
      children_.start({.arguments = {os::program_folder() / "tipstaff-docker", "sweep", home_.root},
                       .output = output->get(),
                       .errors = output->get()},
                      ended);
  sweeping_ = started.has_value();
  if (!started) spdlog::warn("cannot look for orphaned containers: {}", started.error());
}

void Orphans::record_fate(std::string_view line) {
  const auto tab = line.find('\t');
  if (tab == std::string_view::npos) return spdlog::warn("orphaned containers: {}", line);
  const std::string_view owner = line.substr(0, tab);
  const std::string fate = text::printable(line.substr(tab + 1));
  spdlog::info("{}: {}", owner.empty() ? "no exec" : owner, fate);

  const auto slash = owner.find('/');
  const Stream stream =
      exec_stream({std::string{owner.substr(0, slash)}}, {std::string{owner.substr(slash + 1)}});
  const auto exec = runtime_.world().execs.find(stream);
  if (exec == runtime_.world().execs.end() || exec->second.detached_until == Instant{}) return;

  const bool began = exec->second.phase == exec::Phase::running;
  const Exit exit{began ? Ending::interrupted : Ending::refused, status_interrupted, fate};
  runtime_.submit(stream, exec::Input{exec::End{exit}});
  runtime_.submit(stream, exec::Input{exec::Clean{}});
}

}  // namespace tipstaff::daemon
