#include "tools/cli/demo/stage.hpp"

#include <fmt/core.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "adapters/os/files.hpp"
#include "adapters/rpc/daemon_process.hpp"
#include "tools/cli/output.hpp"

namespace tipstaff::cli::demo {
namespace {

volatile std::sig_atomic_t interrupted = 0;

void note_interruption(int /*signal*/) {
  interrupted = 1;
}

std::filesystem::path make_temporary_folder() {
  std::string name = std::filesystem::temp_directory_path() / "tipstaff-demo-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) {
    throw Halt{os::system_failure("cannot make " + name).value()};
  }
  return std::filesystem::canonical(name);
}

void erase_all(std::string& text, const std::string& part) {
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at)) {
    text.erase(at, part.size());
  }
}

}  // namespace

Stage::Stage() : root_{make_temporary_folder()}, home_{root_ / "state"} {
  // However the tour ends, it must get as far as cleaning up.
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    std::signal(number, note_interruption);
  }

  std::filesystem::create_directory(root_ / "workspace");
  std::filesystem::current_path(root_ / "workspace");
  ::setenv("TIPSTAFF_HOME", home_.root.c_str(), 1);
  ::unsetenv("TIPSTAFF_TOKEN");
  ::unsetenv("TIPSTAFF_API");
}

Stage::~Stage() {
  if (const auto pid = rpc::daemon_pid(home_)) {
    ::kill(*pid, SIGKILL);
    while (rpc::daemon_pid(home_) == pid) {
      std::this_thread::sleep_for(std::chrono::milliseconds{5});
    }
  }
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

void Stage::scene(std::string_view title) {
  fmt::print("\n{}\n", styled(Style::bold, fmt::format("{}. {}", ++scenes_, title)));
}

std::unique_ptr<Child> Stage::start(const std::vector<std::string>& arguments) const {
  if (interrupted != 0) throw Halt{"interrupted"};

  std::string command = "tipstaff";
  for (const std::string& word : arguments) {
    command += word.find_first_of(" *") == std::string::npos ? " " + word : " '" + word + "'";
  }
  show_command(command);
  return std::make_unique<Child>(arguments);
}

int Stage::finish(Child& child) const {
  await("the command to end", [&] { return !child.running(); });

  // A denial reaches both the terminal and the client, and once is enough here.
  const std::string errors = child.errors();
  const std::string output = child.output();
  show_output(errors.find(output) == std::string::npos ? errors + output : errors);
  return child.wait();
}

int Stage::run(const std::vector<std::string>& arguments) const {
  return finish(*start(arguments));
}

void Stage::show_command(std::string_view command) const {
  fmt::print("   {} {}\n", styled(Style::faint, "$"), styled(Style::cyan, command));
  std::fflush(stdout);
}

void Stage::show_output(std::string output) const {
  erase_all(output, (root_ / "workspace" / "").string());
  fmt::print("{}", indented(output, "     "));
}

void Stage::check(bool holds, std::string_view claim) {
  if (interrupted != 0) throw Halt{"interrupted"};
  if (!holds) throw Halt{fmt::format("the demo could not confirm this: {}", claim)};
  fmt::print("   {} {}\n", styled(Style::green, "✓"), claim);
}

void Stage::await(std::string_view what, const std::function<bool()>& condition) {
  const auto give_up = std::chrono::steady_clock::now() + std::chrono::minutes{1};
  while (!condition()) {
    if (interrupted != 0) throw Halt{"interrupted"};
    if (std::chrono::steady_clock::now() > give_up) {
      throw Halt{fmt::format("the demo gave up waiting for {}", what)};
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }
}

}  // namespace tipstaff::cli::demo
