#include "adapters/sandbox/berth.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <chrono>
#include <csignal>

#include "adapters/os/files.hpp"
#include "adapters/sandbox/job_skills.hpp"

namespace tipstaff::sandbox {
namespace {

using BerthClock = std::chrono::steady_clock;

/// The sandbox keeps the deadline too. This is how long it is given to end the command gently.
constexpr std::chrono::seconds gentle_end{1};

constexpr std::chrono::milliseconds between_patrols{50};

Exit killed_because(const std::string& why) {
  return {.ending = Ending::signalled,
          .status = 128 + SIGKILL,
          .detail = "the command was killed: " + why};
}

bool can_read(int descriptor, int patience_ms) {
  pollfd readable{.fd = descriptor, .events = POLLIN};
  return TEMP_FAILURE_RETRY(::poll(&readable, 1, patience_ms)) > 0;
}

bool listens_for_session(int listener) {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  return ::getsockname(listener, reinterpret_cast<sockaddr*>(&address), &size) == 0 &&
         ntohs(address.sin_port) == session_port;
}

void pass_notice(JobLine& line, std::string_view words) {
  line.tell([notice = "tipstaff: " + std::string{words} + "\n"](const actors::JobEvents& events) {
    events.notice(notice);
  });
}

Result<void> patrol_all(const JobPlan& plan, Sandbox& sandbox) {
  for (const GitGuard& guard : plan.guards) {
    if (auto safe = guard.patrol(); !safe) return safe;
  }
  return sandbox.mend();
}

}  // namespace

Exit Berth::run(JobLine& line) {
  try {
    const Result<Exit> exit = carry_out(line);
    if (exit) return *exit;
    vacate();
    return {Ending::refused, status_never_started, exit.error()};
  } catch (const std::exception& fault) {
    vacate();
    return {Ending::interrupted, status_never_started, fault.what()};
  }
}

void Berth::warm_for(const actors::JobOrder& order) {
  try {
    const auto made = plan_job(order, base_, own_).and_then([this](JobPlan plan) {
      plan.spec.label.clear();
      return make_ready(plan, std::nullopt);
    });
    if (!made) vacate();
  } catch (const std::exception&) {
    vacate();
  }
}

void Berth::vacate() {
  sandbox_.reset();
  held_points_.clear();
}

Result<Exit> Berth::carry_out(JobLine& line) {
  if (line.descriptor() < 0) return failure("too many files are open");
  auto plan = plan_job(without_changed_skills(line, check_skills_), base_, own_);
  if (!plan) return failure(plan.error());
  if (!plan->provider->warning.empty()) pass_notice(line, plan->provider->warning);

  // Until the listeners are offered, the only wish can be to kill.
  auto streams = make_ready(*plan, line.descriptor())
                     .and_then([&] { return offer_listeners(line); })
                     .and_then([&] { return JobStreams::open(line); });
  if (!streams) return failure(streams.error());

  // Nothing else is asked for before the start.
  can_read(line.descriptor(), -1);
  JobWishes wishes = line.take();
  if (!wishes.start) return failure("the command was not run: " + wishes.kill.value_or(""));

  plan->invocation.streams = streams->inner();
  if (auto started = sandbox_.value().start(plan->invocation); !started) {
    return failure(started.error());
  }
  streams->hand_over();

  Exit exit = attend(line, *streams, *plan, std::move(wishes));
  const bool ended_by_itself =
      exit.detail.empty() && (exit.ending == Ending::exited || exit.ending == Ending::signalled);
  if (!ended_by_itself) vacate();

  streams->drain();
  for (const GitGuard& guard : plan->guards) {
    for (const std::string& deed : guard.sweep()) {
      pass_notice(line, deed);
    }
  }
  return exit;
}

Result<void> Berth::make_ready(const JobPlan& plan, std::optional<int> cancellation) {
  // An idle sandbox says nothing, unless it has died.
  if (sandbox_ && same_walls(made_for_, plan.spec) && !can_read(sandbox_->descriptor(), 0) &&
      std::ranges::all_of(held_points_, &HeldPoint::in_place) && sandbox_->mend() &&
      sandbox_->relabel(plan.spec.label)) {
    return {};
  }

  vacate();
  for (const Path& point : plan.mount_points) {
    auto held = mount_points_.hold(point);
    if (!held) return failure(held.error());
    held_points_.push_back(std::move(*held));
  }
  Spec spec = plan.spec;
  spec.docker.cancellation = cancellation;
  auto opened = plan.provider->open(spec);
  if (!opened) return failure(opened.error());
  sandbox_.emplace(std::move(*opened));
  made_for_ = plan.spec;

  for (const HeldPoint& point : held_points_) {
    if (auto untouched = point.check_untouched(); !untouched) return untouched;
  }
  return {};
}

Result<void> Berth::offer_listeners(JobLine& line) {
  const auto copies = std::make_shared<std::vector<os::Fd>>();
  for (const int listener : sandbox_.value().listeners()) {
    if (!copies->emplace_back(::fcntl(listener, F_DUPFD_CLOEXEC, 0))) {
      return os::system_failure("taking the sandbox's sockets");
    }
  }

  line.tell([copies](const actors::JobEvents& events) {
    std::vector<int> for_gate;
    int door = -1;
    for (os::Fd& copy : *copies) {
      const int listener = copy.release();
      (door < 0 && listens_for_session(listener) ? door : for_gate.emplace_back()) = listener;
    }
    events.ready(std::move(for_gate), door);
  });
  return {};
}

Exit Berth::attend(JobLine& line, JobStreams& streams, const JobPlan& plan, JobWishes wishes) {
  Sandbox& sandbox = sandbox_.value();
  const auto overdue = BerthClock::now() + plan.invocation.timeout + gentle_end;
  auto next_patrol = BerthClock::now() + between_patrols;

  for (;; wishes = line.take()) {
    if (wishes.kill) return killed_because(*wishes.kill);
    for (const int number : wishes.signals) {
      if (number == SIGCONT) sandbox.resume();
      sandbox.signal_job(number);
    }
    streams.take(wishes);
    streams.pump();

    const auto [input, out, err] = streams.interests();
    std::array watched{pollfd{.fd = sandbox.descriptor(), .events = POLLIN},
                       pollfd{.fd = line.descriptor(), .events = POLLIN}, input, out, err};
    ::poll(watched.data(), watched.size(), between_patrols.count());
    if (watched[0].revents != 0) {
      if (auto exit = sandbox.next_change()) return *exit;
    }

    const auto now = BerthClock::now();
    if (now >= overdue) return timed_out();
    if (now < next_patrol) continue;
    next_patrol = now + between_patrols;
    if (const auto safe = patrol_all(plan, sandbox); !safe) return killed_because(safe.error());
  }
}

}  // namespace tipstaff::sandbox
