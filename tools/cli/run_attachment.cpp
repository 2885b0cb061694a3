#include "tools/cli/run_attachment.hpp"

#include <fmt/core.h>
#include <poll.h>

#include <algorithm>

namespace tipstaff::cli {
namespace {

std::vector<std::string> present_paths(const std::vector<sandbox::Path>& paths) {
  std::vector<std::string> present;
  for (const sandbox::Path& path : paths) {
    const sandbox::Place place = sandbox::locate(path);
    if (place.shape != sandbox::Shape::missing) present.push_back(place.real);
  }
  return present;
}

}  // namespace

Attachment::Attachment(os::Home home, rpc::Exec exec, const api::Launched& facts, Notices& notices)
    : home_{std::move(home)},
      exec_{std::move(exec)},
      id_{facts.exec},
      token_{facts.token},
      notices_{notices} {}

Result<Verdict> Attachment::await_verdict() {
  while (!verdict_) {
    auto heard = listen({}, std::nullopt).map([](bool) {});
    if (!heard && !exec_.connected()) heard = attach_again();
    if (!heard && !verdict_) return failure(heard.error());
  }
  return *verdict_;
}

Result<void> Attachment::begin(std::vector<int> listeners, const sandbox::Spec& spec) {
  listeners_ = std::move(listeners);
  std::vector<sandbox::Path> writable = spec.write;
  if (!spec.home.empty()) writable.push_back(spec.home);
  const auto begun = exec_.serve(listeners_).and_then([&] {
    return exec_.start(present_paths(writable), present_paths(spec.read));
  });
  if (!begun) return failure(begun.error());
  return {};
}

Result<void> Attachment::follow(const Foreground& command) {
  const std::array wake_on{command.ended_descriptor()};
  while (!command.ended()) {
    auto heard = listen(wake_on, std::nullopt).map([](bool) {});
    if (!heard && heard.error().code == RefusalCode::unavailable) heard = outlast_outage(command);
    if (!heard && !command.ended()) return failure(heard.error());
  }
  return {};
}

Result<void> Attachment::conclude(const Exit& exit) {
  listeners_.clear();
  catch_up();
  auto recorded = exec_.end(exit);
  if (!exec_.connected()) recorded = attach_again().and_then([&] { return exec_.end(exit); });

  catch_up();
  if (recorded) recorded = exec_.clean();
  catch_up();
  if (!recorded) return failure(recorded.error());
  return {};
}

Answer<bool> Attachment::listen(std::span<const int> wake_on, std::optional<Duration> patience) {
  const auto news = exec_.hear(wake_on, patience);
  if (!news) return refused(news.error());

  for (const api::News& item : *news) {
    const auto* decision = std::get_if<api::Decision>(&item);
    if (decision == nullptr) {
      const std::string& detail = std::get<Exit>(item).detail;
      return refused(RefusalCode::conflict,
                     "the daemon has ended this command" + (detail.empty() ? "" : ": " + detail));
    }
    notices_.note(*decision);
    const Verdict& verdict = decision->verdict;
    if (verdict.attempt == id_ && verdict.outcome != Outcome::ask) verdict_ = verdict;
  }
  return !news->empty();
}

/// Takes what has arrived, and leaves a call for more on its way, ahead of the next request.
void Attachment::catch_up() {
  while (listen({}, Duration::zero()).value_or(false)) {
  }
}

Answer<void> Attachment::attach_again() {
  return rpc::log_in(home_, {.token = token_})
      .and_then([](const rpc::Login& login) { return login.exec(); })
      .and_then([&](rpc::Exec exec) {
        exec_ = std::move(exec);
        return exec_.serve(listeners_);
      });
}

/// Meanwhile nothing accepts on the listeners, so the command's connections wait there.
Answer<void> Attachment::outlast_outage(const Foreground& command) {
  constexpr int first_pause_ms = 50;
  constexpr int longest_pause_ms = 5000;

  for (int pause = first_pause_ms;; pause = std::min(2 * pause, longest_pause_ms)) {
    pollfd ended{.fd = command.ended_descriptor(), .events = POLLIN};
    if (::poll(&ended, 1, pause) > 0) return {};

    auto attached = attach_again();
    if (attached) tell("tipstaff: the daemon was lost, and is back\n");
    if (attached || attached.error().code != RefusalCode::unavailable) return attached;
    if (pause == first_pause_ms) {
      tell(fmt::format("tipstaff: the command has no network until the daemon is back: {}\n",
                       attached.error().message));
    }
  }
}

}  // namespace tipstaff::cli
