#include "actors/capabilities/exec.hpp"

#include <unistd.h>

#include "kernel/text/printable.hpp"

namespace tipstaff::capabilities {
namespace {

constexpr std::size_t longest_exit_detail = 1000;
constexpr std::size_t most_serve_calls = 16;

}  // namespace

Exec::Exec(const Bearer& bearer, AgentName agent, AttemptId id, SessionId session, Command command)
    : bearer_{bearer},
      agent_{std::move(agent)},
      id_{std::move(id)},
      session_{std::move(session)},
      folders_{command.workspace},
      renewal_{bearer, agent_, session_},
      desk_{agent_, session_, id_, std::move(command)},
      following_{bearer.runtime().follow([this](const Record& record) { see(record); })} {
  ++bearer_.services().launchers[id_];
}

Exec::~Exec() {
  auto& launchers = bearer_.services().launchers;
  if (--launchers[id_] > 0) return;

  launchers.erase(id_);
  if (is_live(bearer_.world(), stream())) {
    bearer_.runtime().submit(stream(), exec::Input{exec::Detach{}});
  }
}

void Exec::attach(Then<void> then) {
  const auto state = bearer_.world().execs.find(stream());
  if (state != bearer_.world().execs.end() && state->second.phase == exec::Phase::provisioning) {
    desk_.recall_admission();
  }

  bearer_.submit({{gate_stream(agent_), gate::Input{gate::Renew{session_}}},
                  {stream(), exec::Input{exec::Attach{}}}},
                 on_reply(std::move(then)));
}

void Exec::serve(std::vector<int> listeners, const Then<void>& then) {
  Answer<void> allowed = bearer_.check();
  if (allowed && served_.size() >= most_serve_calls) {
    allowed = refused(RefusalCode::over_limit, "this sandbox has too many listening sockets");
  }
  if (!allowed) {
    for (const int listener : listeners) {
      ::close(listener);
    }
    return then(allowed);
  }

  auto served = bearer_.services().egress.serve(agent_, session_, std::move(listeners));
  if (!served) return then(refused(RefusalCode::invalid, served.error()));
  served_.push_back(std::move(*served));
  then({});
}

void Exec::share(SharedFolders folders) {
  if (folders.workspace.empty()) folders.workspace = folders_.workspace;
  folders_ = std::move(folders);
}

void Exec::start(Then<void> then) {
  if (const auto allowed = bearer_.check(); !allowed) return then(allowed);
  bearer_.services().private_files->watch(agent_, session_, folders_,
                                          tell_next(exec::Start{}, std::move(then)));
}

void Exec::end(Exit exit, Then<void> then) {
  exit.detail = text::printable(exit.detail, longest_exit_detail);
  bearer_.tell(stream(), exec::Input{exec::End{std::move(exit)}}, std::move(then));
}

void Exec::clean(Then<void> then) {
  served_.clear();
  guarded_.reset();
  const auto state = bearer_.world().execs.find(stream());
  const Then<void> finish = tell_next(exec::Clean{}, std::move(then));
  if (state == bearer_.world().execs.end() || state->second.phase != exec::Phase::cleaning) {
    return finish({});
  }
  bearer_.services().private_files->sweep(agent_, session_, finish);
}

Then<void> Exec::tell_next(exec::Input input, Then<void> then) const {
  return [bearer = bearer_, to = stream(), input = std::move(input),
          then = std::move(then)](const Answer<void>& before) {
    if (!before) return then(before);
    bearer.tell(to, input, then);
  };
}

void Exec::hear(Then<std::vector<api::News>> then) {
  if (hearer_) std::exchange(hearer_, {})(std::vector<api::News>{});

  // The news that the exec is over comes with the revocation of its token.
  if (desk_.has_news()) return then(desk_.take());
  if (const auto valid = bearer_.check_token(); !valid && !bearer_.runtime().outage()) {
    return then(refused(valid.error()));
  }
  hearer_ = std::move(then);
}

void Exec::see(const Record& record) {
  // Recovery from an outage detaches every exec, but this launcher never left.
  const auto* input = std::get_if<exec::Input>(&record.input);
  if (std::get_if<exec::Detach>(input) != nullptr && record.stream == stream()) {
    bearer_.runtime().submit(stream(), exec::Input{exec::Attach{}});
  }

  desk_.see(record);
  if (hearer_ && desk_.has_news()) std::exchange(hearer_, {})(desk_.take());
}

}  // namespace tipstaff::capabilities
