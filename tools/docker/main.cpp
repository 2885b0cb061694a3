// `tipstaff-docker`: the one program that speaks to a Docker engine.
//
//   keep HOME ENGINE         makes a container for the launcher at descriptor 3
//   spare HOME ENGINE NAME   makes one for the warm pool
//   sweep HOME               removes orphans
//   probe ENGINE             prints the version of the API that would be spoken
//
// The first two read their order from the standard input, and go into the background.
#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>

#include <chrono>
#include <csignal>
#include <string>
#include <vector>

#include "adapters/os/files.hpp"
#include "adapters/sandbox/channel.hpp"
#include "kernel/base/limits.hpp"
#include "tools/docker/keeper.hpp"
#include "tools/docker/spare.hpp"
#include "tools/docker/sweep.hpp"

namespace tipstaff::keeper {
namespace {

constexpr std::chrono::seconds probe_patience{10};

/// Has SIGIO end this process when the launcher speaks or goes, even in a pull that has stalled.
/// False when the launcher has done so already.
bool end_with(const os::Fd& launcher) {
  ::fcntl(launcher.get(), F_SETOWN, ::getpid());
  ::fcntl(launcher.get(), F_SETFL, O_ASYNC);
  pollfd gone{.fd = launcher.get(), .events = POLLIN};
  return ::poll(&gone, 1, 0) == 0;
}

void outlast(const os::Fd& launcher) {
  ::fcntl(launcher.get(), F_SETFL, 0);
}

void tell_progress(const std::string& line) {
  std::ignore = os::write_all(STDOUT_FILENO, "the progress", "tipstaff: " + line + "\n");
}

Result<docker::Image> obtain_image(const docker::Engine& engine, const std::string& name) {
  auto image = engine.find_image(name);
  if (image && !*image) {
    tell_progress("pulling " + name);
    const auto pulled = engine.pull(name, tell_progress);
    if (!pulled) {
      return failure(fmt::format(
          "the engine has no image {0}, and could not pull it. Check the name, or for a private "
          "registry run: docker pull {0}\n  ({1})",
          name, pulled.error()));
    }
    image = engine.find_image(name);
  }
  if (!image) return failure(image.error());
  if (!*image) return failure(fmt::format("the image {} was pulled, but is gone again", name));
  return **image;
}

Result<void> keep(const Path& home, const Path& socket, Order order) {
  // The original stays open until this process ends, so that a failure is printed first.
  const os::Fd launcher{::dup(sandbox::channel_descriptor)};
  if (!end_with(launcher)) return failure("its launcher is gone");
  const auto engine = docker::Engine::connect(socket);
  if (!engine) return failure(engine.error());
  const auto image = obtain_image(*engine, order.container.image);
  if (!image) return failure(image.error());
  // Whoever reads the launcher's output must not wait for this process too.
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  // From here on there is something to remove.
  outlast(launcher);

  return Berth::make(home, socket).and_then([&](Berth berth) {
    Keeper keeper{*engine, std::move(berth)};
    return keeper.start(std::move(order), *image).map([&] { keeper.serve(launcher); });
  });
}

Result<void> keep_spare(const Path& home, const Path& socket, Order order, Spare& spare) {
  const auto engine = docker::Engine::connect(socket);
  if (!engine) return failure(engine.error());
  const std::string name = order.container.image;
  const auto current = [&] { return engine->find_image(name).value_or(std::nullopt); };
  const auto image = current();
  if (!image) return failure("the image is gone");

  return Berth::make(home, socket).and_then([&](Berth berth) {
    Keeper keeper{*engine, std::move(berth)};
    return keeper.start(std::move(order), *image).map([&] {
      const os::Fd launcher = spare.await_launcher(keeper.ended());
      // The name may have passed to a newer image meanwhile.
      if (launcher && current().value_or(docker::Image{}).id == image->id) keeper.serve(launcher);
    });
  });
}

Result<void> go_into_background() {
  if (::daemon(0, 1) != 0) return os::system_failure("starting the container's keeper");
  return {};
}

Result<void> probe(const Path& socket) {
  return docker::Engine::connect(socket, probe_patience).map([](const docker::Engine& engine) {
    fmt::print("{}\n", engine.api_version());
  });
}

/// It is the containers' label, so it must be the same however each caller spells it.
Path real_home(const Path& written) {
  return sandbox::locate(written).real;
}

Result<void> carry_out(const std::vector<std::string>& words) {
  if (words.size() == 2 && words[0] == "probe") return probe(words[1]);
  if (words.size() == 2 && words[0] == "sweep") return sweep(real_home(words[1]));

  const bool keeps = words.size() == 3 && words[0] == "keep";
  if (!keeps && (words.size() != 4 || words[0] != "spare")) {
    return failure(
        "tipstaff-docker is started by Tipstaff itself. Use: tipstaff run --image IMAGE -- "
        "COMMAND");
  }
  auto order = os::read_all(STDIN_FILENO, "the order", 64 * mebibyte).and_then(parse_order);
  if (!order) return failure(order.error());
  const Path home = real_home(words[1]);
  if (keeps) return go_into_background().and_then([&] { return keep(home, words[2], *order); });

  auto spare = Spare::enlist(home, words[3]);
  if (!spare) return {};
  return go_into_background().and_then([&] { return keep_spare(home, words[2], *order, *spare); });
}

}  // namespace
}  // namespace tipstaff::keeper

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  // What it writes is for a container, whose user may be another.
  ::umask(S_IWGRP | S_IWOTH);

  const auto done = tipstaff::keeper::carry_out({argv + 1, argv + argc});
  if (!done) fmt::print(stderr, "{}\n", done.error());
  return done ? 0 : 1;
}
