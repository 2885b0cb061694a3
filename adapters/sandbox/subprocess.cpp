#include "adapters/sandbox/subprocess.hpp"

#include <fmt/core.h>

#include <csignal>

#include "adapters/os/files.hpp"
#include "adapters/os/home.hpp"
#include "adapters/sandbox/process.hpp"
#include "adapters/sandbox/trust.hpp"
#include "kernel/base/sha256.hpp"

namespace tipstaff::sandbox {
namespace {

/// The gate's ports are fixed, so each command has a loopback address of its own for them.
std::string fresh_loopback_address() {
  const std::string bytes = os::random_bytes(3);
  const auto part = [&](std::size_t at) { return static_cast<unsigned char>(bytes[at]) % 254 + 1; };
  return fmt::format("127.{}.{}.{}", part(0), part(1), part(2));
}

void replace_first(std::string& text, std::string_view from, std::string_view to) {
  if (const auto at = text.find(from); at != std::string::npos) text.replace(at, from.size(), to);
}

class Subprocess : public Enclosure {
 public:
  explicit Subprocess(const Spec& spec)
      : folder_{spec.own / "subprocesses" / hex(os::random_bytes(8))},
        address_{fresh_loopback_address()} {
    for (const auto& [host, inside] : spec.moved) {
      moved_back_[inside] = host;
    }
  }
  ~Subprocess() override {
    if (process_ != 0) {
      ::kill(process_, SIGKILL);
      wait_for(process_);
    }
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  /// Writes what a sandbox would find in Tipstaff's folder.
  Result<void> furnish(const Spec& spec) const {
    std::map<Path, std::string> files = spec.files;
    for (const Substitute& file : trust_files(spec.authority, {})) {
      files[file.place.real] = file.content;
    }
    if (auto made = os::make_private_folder(folder_); !made) return made;
    for (const auto& [path, content] : files) {
      if (path.parent_path() != provided_folder) continue;
      auto written = os::write_private_file(folder_ / path.filename(), content);
      if (!written) return written;
    }
    return os::make_private_folder(home_for(spec));
  }

  [[nodiscard]] Path home_for(const Spec& spec) const {
    return spec.home.empty() ? folder_ / "home" : spec.home;
  }

  Result<void> start(const os::Fd& channel) {
    auto output = memory_file("");
    if (!output) return failure(output.error());
    output_ = std::move(*output);

    return spawn({os::program_folder() / "tipstaff-init", "unconfined", endpoint(proxy_port),
                  endpoint(session_port)},
                 {output_.get(), output_.get(), output_.get(), channel.get()})
        .map([this](pid_t process) { process_ = process; });
  }

  std::string explain_failure() override {
    return "the subprocess could not be started: " + memory_content(output_);
  }

  Result<void> mend(const os::Fd& /*mount_namespace*/) override { return {}; }

  void adapt(Invocation& invocation) const override {
    invocation.folder = translate(invocation.folder, moved_back_);
    for (auto& [name, value] : invocation.environment) {
      if (within(value, provided_folder)) replace_first(value, provided_folder, folder_.native());
      for (const std::uint16_t port : {proxy_port, session_port}) {
        replace_first(value, fmt::format("127.0.0.1:{}", port), endpoint(port));
      }
    }
  }

  [[nodiscard]] bool has_process_namespace() const override { return false; }

 private:
  [[nodiscard]] std::string endpoint(std::uint16_t port) const {
    return fmt::format("{}:{}", address_, port);
  }

  Path folder_;
  std::string address_;
  Moves moved_back_;
  os::Fd output_;
  pid_t process_ = 0;
};

}  // namespace

Result<Sandbox> open_subprocess(const Spec& spec) {
  auto [ours, theirs] = make_channel();
  if (!ours) return os::system_failure("making the sandbox's channel");

  auto subprocess = std::make_unique<Subprocess>(spec);
  if (auto furnished = subprocess->furnish(spec); !furnished) return failure(furnished.error());
  if (auto started = subprocess->start(theirs); !started) return failure(started.error());
  theirs.reset();

  Path home = subprocess->home_for(spec);
  return Sandbox::await(std::move(ours), std::move(subprocess), std::move(home));
}

}  // namespace tipstaff::sandbox
