#include "adapters/sandbox/docker.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>

#include <array>
#include <cerrno>

#include "adapters/os/files.hpp"
#include "adapters/os/home.hpp"
#include "adapters/sandbox/container_folder.hpp"
#include "adapters/sandbox/container_plan.hpp"
#include "adapters/sandbox/environment.hpp"
#include "adapters/sandbox/process.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::sandbox {
namespace {

/// How long the engine may take to tell how a container ended, or to remove it.
constexpr int engine_patience_ms = 10'000;

Result<void> note_owner(const os::Fd& folder, std::string_view label) {
  const os::Fd file{
      ::openat(folder.get(), owner_file, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)};
  if (!file) return os::system_failure("noting the container's owner");
  return os::write_all(file.get(), "the container's owner", label);
}

Path keeper_program() {
  return os::program_folder() / "tipstaff-docker";
}

std::string keepers_words(const os::Fd& output) {
  std::string said = memory_content(output);
  said.erase(said.find_last_not_of('\n') + 1);
  return said.empty() ? "tipstaff-docker was killed" : said;
}

/// The launcher's side of a keeper.
class KeptContainer : public Enclosure {
 public:
  KeptContainer(os::Fd keeper, os::Fd folder, FrozenFiles frozen, bool awaits_removal)
      : keeper_{std::move(keeper)},
        folder_{std::move(folder)},
        frozen_{std::move(frozen)},
        awaits_removal_{awaits_removal} {}
  ~KeptContainer() override {
    send_message(keeper_.get(), Say::exited);
    while (awaits_removal_ && hear()) {
    }
  }

  std::string explain_failure() override {
    const auto death = explain_death();
    return "the container ended before its command began" + (death ? ": " + death->detail : "");
  }

  std::optional<Exit> explain_death() override {
    const auto word = hear();
    if (word && word->say == Say::over_limit) return over_limit(Resource::memory);
    return std::nullopt;
  }

  Result<void> relabel(std::string_view label) override { return note_owner(folder_, label); }

  /// Only the engine can mount, and only before the container starts.
  Result<void> mend(const os::Fd& /*mount_namespace*/) override {
    for (const auto& [path, version] : frozen_) {
      if (version_of(path) == version) continue;
      return failure(path.string() + " was replaced, and Docker cannot make it read-only again");
    }
    return {};
  }

 private:
  [[nodiscard]] std::optional<Message> hear() const {
    pollfd readable{.fd = keeper_.get(), .events = POLLIN};
    if (TEMP_FAILURE_RETRY(::poll(&readable, 1, engine_patience_ms)) <= 0) return std::nullopt;
    return receive_message(keeper_.get());
  }

  os::Fd keeper_;
  os::Fd folder_;
  FrozenFiles frozen_;
  bool awaits_removal_;
};

struct Delivery {
  os::Fd keeper;
  os::Fd channel;
  os::Fd folder;
};

std::optional<Delivery> take_delivery(os::Fd keeper) {
  auto word = receive_message(keeper.get());
  if (!word || word->descriptors.size() != 2) return std::nullopt;
  return Delivery{std::move(keeper), std::move(word->descriptors[0]),
                  std::move(word->descriptors[1])};
}

/// Waits for the keeper's first word. False when the sandbox ceased to be wanted before that.
bool still_wanted(const os::Fd& keeper, std::optional<int> cancellation) {
  std::array watched{pollfd{.fd = keeper.get(), .events = POLLIN},
                     pollfd{.fd = cancellation.value_or(-1), .events = POLLIN}};
  TEMP_FAILURE_RETRY(::poll(watched.data(), watched.size(), -1));
  return watched[1].revents == 0;
}

/// A pull ends at once. A half-made container needs its mount points until it is gone.
void dismiss_keeper(const os::Fd& keeper) {
  send_message(keeper.get(), Say::exited);
  pollfd hung_up{.fd = keeper.get()};
  TEMP_FAILURE_RETRY(::poll(&hung_up, 1, engine_patience_ms));
}

/// Where containers for one order come from.
class ContainerSource {
 public:
  ContainerSource(const Spec& spec, Path engine, std::string_view order)
      : spec_{spec},
        engine_{std::move(engine)},
        order_{order},
        key_{hex(sha256({engine_.native(), order})).substr(0, 32)} {}

  [[nodiscard]] Result<Delivery> make() const {
    auto [ours, theirs] = make_channel();
    if (!ours) return os::system_failure("making the sandbox's channel");
    const auto output = memory_file("");
    if (!output) return failure(output.error());

    const auto started = start_keeper(
        {"keep"}, {spec_.docker.progress.value_or(nothing_.get()), output->get(), theirs.get()});
    if (!started) return failure(started.error());
    theirs.reset();
    if (!still_wanted(ours, spec_.docker.cancellation)) {
      dismiss_keeper(ours);
      return failure("the command was given up before its container was ready");
    }
    if (auto delivery = take_delivery(std::move(ours))) return std::move(*delivery);
    return failure(keepers_words(*output));
  }

  /// A spare answers one launcher, and stops listening before it does.
  [[nodiscard]] std::optional<Delivery> take_spare() const {
    const Path spares = spec_.own / spares_folder;
    const os::Fd folder{::open(spares.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)};
    for (unsigned slot = 0; folder && slot < spec_.docker.warm; ++slot) {
      os::Fd keeper{::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0)};
      const sockaddr_un address = socket_in(folder, spare_name(slot));
      const auto* generic = reinterpret_cast<const sockaddr*>(&address);
      if (::connect(keeper.get(), generic, sizeof address) == 0) {
        if (auto delivery = take_delivery(std::move(keeper))) return delivery;
      } else if (errno == ECONNREFUSED) {
        ::unlink(address.sun_path);
      }
    }
    return std::nullopt;
  }

  /// A spare that cannot be made costs only time, later.
  void restock() const {
    for (unsigned slot = 0; slot < spec_.docker.warm; ++slot) {
      if (::access((spec_.own / spares_folder / spare_name(slot)).c_str(), F_OK) == 0) continue;
      std::ignore = start_keeper({"spare", spare_name(slot)}, {nothing_.get(), nothing_.get()});
    }
  }

 private:
  [[nodiscard]] std::string spare_name(unsigned slot) const {
    return fmt::format("{}.{}", key_, slot);
  }

  /// The order is its input. It goes into the background by itself, to outlive this process.
  [[nodiscard]] Result<void> start_keeper(std::vector<std::string> words,
                                          std::vector<int> descriptors) const {
    const auto order = memory_file(order_);
    if (!order) return failure(order.error());
    descriptors.insert(descriptors.begin(), order->get());
    words.insert(words.begin() + 1, {spec_.own, engine_});
    words.insert(words.begin(), keeper_program());
    return spawn(std::move(words), descriptors).map([](pid_t starter) { wait_for(starter); });
  }

  const Spec& spec_;
  Path engine_;
  std::string_view order_;
  std::string key_;
  os::Fd nothing_{::open("/dev/null", O_RDWR | O_CLOEXEC)};
};

}  // namespace

Result<Path> engine_socket(const DockerOptions& options, const Environment& host) {
  if (!options.socket.empty()) return options.socket;

  const auto named = host.find("DOCKER_HOST");
  if (named == host.end() || named->second.empty()) return "/var/run/docker.sock";
  constexpr std::string_view scheme = "unix://";
  if (named->second.starts_with("unix:///")) return named->second.substr(scheme.size());
  return failure(fmt::format(
      "$DOCKER_HOST is {}, but a sandbox needs an engine on this machine, at unix:///PATH",
      text::quote(named->second)));
}

Result<std::string> probe_engine(const Path& socket) {
  const auto output = memory_file("");
  if (!output) return failure(output.error());
  const auto probe = spawn({keeper_program(), "probe", socket}, std::vector(3, output->get()));
  if (!probe) return failure(probe.error());
  if (wait_for(*probe) != 0) return failure(keepers_words(*output));
  return keepers_words(*output);
}

Result<Sandbox> open_docker(const Spec& spec) {
  // A caller's variables may be an agent's, and must not choose the engine.
  const auto engine = engine_socket(spec.docker, host_environment());
  if (!engine) return failure(engine.error());
  auto plan = plan_container(spec);
  if (!plan) return failure(plan.error());

  const ContainerSource source{spec, *engine, plan->order};
  auto spare = source.take_spare();
  auto delivery = spare ? std::move(*spare) : source.make();
  if (!delivery) return failure(delivery.error());
  if (auto noted = note_owner(delivery->folder, spec.label); !noted) return failure(noted.error());
  source.restock();

  // Its processes are gone before that, so whoever keeps a pool for speed does not wait.
  const bool awaits_removal = spec.docker.warm == 0;
  auto container =
      std::make_unique<KeptContainer>(std::move(delivery->keeper), std::move(delivery->folder),
                                      std::move(plan->frozen), awaits_removal);
  return Sandbox::await(std::move(delivery->channel), std::move(container), plan->home);
}

}  // namespace tipstaff::sandbox
