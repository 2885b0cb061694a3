#include "tools/docker/keeper.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>

#include "adapters/sandbox/channel.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::keeper {
namespace {

using sandbox::Say;

constexpr int call_patience_ms = 60'000;
constexpr std::size_t longest_complaint = 1000;

/// Which of the two are readable. Neither is once the time is up.
std::pair<bool, bool> await_either(int first, int second, int patience_ms) {
  std::array<pollfd, 2> watched{
      {{.fd = first, .events = POLLIN}, {.fd = second, .events = POLLIN}}};
  ::poll(watched.data(), watched.size(), patience_ms);
  return {watched[0].revents != 0, watched[1].revents != 0};
}

}  // namespace

Keeper::~Keeper() {
  channel_.reset();
  // The daemon learns from the folder what became of a dead launcher's container.
  if (engine_.remove(berth_.name()) && !launcher_died_) berth_.clear();
}

Result<void> Keeper::start(Order order, const docker::Image& image) {
  const auto container = berth_.furnish(std::move(order), image);
  if (!container) return failure(container.error());
  const auto listener = berth_.listen();
  if (!listener) return failure(listener.error());

  const std::string name = berth_.name();
  return engine_.create(name, *container)
      .and_then([&] { return engine_.attach(name); })
      .and_then([&](docker::Streams output) {
        output_ = std::move(output);
        return engine_.start(name);
      })
      .and_then([&] { return await_call(*listener); });
}

Result<void> Keeper::await_call(const os::Fd& listener) {
  std::string said;
  for (;;) {
    const auto [called, spoke] = await_either(listener.get(), ended(), call_patience_ms);
    if (called) break;
    if (!spoke) return failure("the container started, but never reached its launcher");

    const auto more = output_->read();
    if (more) {
      said += more->errors;
      continue;
    }
    said.erase(said.find_last_not_of('\n') + 1);
    const int status = engine_.wait(berth_.name()).value_or(docker::ContainerState{}).status;
    return failure(fmt::format("the container ended with status {} as it started: {}", status,
                               text::printable(said, longest_complaint)));
  }

  channel_.reset(::accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
  berth_.stop_listening();
  if (!channel_) return failure("the container's call could not be taken");
  return {};
}

void Keeper::serve(const os::Fd& launcher) {
  const std::array handed{channel_.get(), berth_.folder().get()};
  if (!send_message(launcher.get(), Say::ready, 0, handed)) return;
  channel_.reset();

  for (int output = ended();;) {
    const auto [released, spoke] = await_either(launcher.get(), output, -1);
    if (released) break;
    if (!spoke || output_->read()) continue;

    output = -1;
    const auto state = engine_.wait(berth_.name());
    send_message(launcher.get(), state && state->out_of_memory ? Say::over_limit : Say::exited);
  }
  launcher_died_ = !sandbox::receive_message(launcher.get());
}

}  // namespace tipstaff::keeper
