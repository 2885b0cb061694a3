#include "actors/capabilities/process.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "actors/capabilities/door.hpp"
#include "actors/capabilities/hosting.hpp"
#include "kernel/text/explain.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::capabilities {
namespace {

constexpr std::size_t most_unread_output = 256 * kibibyte;
constexpr std::size_t most_unread_notices = 64;
constexpr std::size_t longest_writing = 8 * mebibyte;
constexpr std::size_t longest_ending_detail = 1000;

tl::unexpected<Refusal> input_is_closed() {
  return refused(RefusalCode::conflict, "the command's input is closed");
}

}  // namespace

Process::Process(const Bearer& bearer, Holdings holdings, actors::JobOrder order)
    : bearer_{bearer}, holdings_{std::move(holdings)}, order_{std::move(order)} {}

std::shared_ptr<Process> Process::begin(std::string preface) {
  const auto self = shared_from_this();
  bearer_.services().hosting->processes.insert(self);
  if (!preface.empty()) writings_.push_back({.data = std::move(preface)});

  admission_ = bearer_.runtime().watch(order_.facts.exec.text, [this](const Reply& notice) {
    const auto* verdict = std::get_if<Verdict>(&notice);
    if (verdict != nullptr && verdict->outcome == Outcome::allow) prepare();
  });
  const auto state = bearer_.world().execs.find(stream());
  if (state != bearer_.world().execs.end() && state->second.phase == exec::Phase::provisioning) {
    prepare();
  }
  listen();

  return {this, [self, &loop = bearer_.runtime().loop()](Process* /*same*/) {
            loop.post([self] { self->kill("its caller went away"); });
          }};
}

void Process::write(std::string data, Then<void> then) {
  if (const auto allowed = bearer_.check(); !allowed) return then(allowed);
  if (input_closed_) return then(input_is_closed());
  if (data.size() > longest_writing) {
    return then(refused(RefusalCode::over_limit,
                        fmt::format("write {} bytes at most in one call", longest_writing)));
  }
  if (!writings_.empty() && writings_.back().then) {
    return then(refused(RefusalCode::over_limit, "the last write has not returned yet"));
  }

  writings_.push_back({std::move(data), std::move(then)});
  feed();
}

void Process::close_input(const Then<void>& then) {
  if (const auto allowed = bearer_.check(); !allowed) return then(allowed);
  input_closed_ = true;
  feed();
  then({});
}

void Process::read(Then<api::Output> then) {
  if (const auto allowed = bearer_.check_token(); !allowed) return then(refused(allowed.error()));
  if (const auto earlier = std::exchange(reader_, std::move(then))) earlier(api::Output{});
  offer_output();
}

void Process::signal(int number, const Then<void>& then) {
  if (const auto allowed = bearer_.check_token(); !allowed) return then(allowed);
  if (number <= 0 || number >= NSIG) {
    return then(refused(RefusalCode::invalid, fmt::format("there is no signal {}", number)));
  }
  if (!started_ || over_) return then(refused(RefusalCode::conflict, "the command is not running"));
  job_->signal(number);
  then({});
}

void Process::cancel(const Then<void>& then) {
  kill("it was cancelled");
  then({});
}

void Process::kill(const std::string& why) {
  if (over_) return;
  if (started_) return job_->kill(why);
  conclude({Ending::refused, status_not_run,
            obstacle_.empty() ? "the command was not run: " + why : obstacle_});
}

Stream Process::stream() const {
  return exec_stream(order_.facts.agent, order_.facts.exec);
}

void Process::listen() {
  holdings_.exec->hear([weak = weak_from_this()](const Answer<std::vector<api::News>>& heard) {
    const auto self = weak.lock();
    if (!self || self->over_) return;
    if (!heard) return self->kill(heard.error().message);

    for (const api::News& news : *heard) {
      self->take_news(news);
    }
    if (!self->over_) self->listen();
  });
}

void Process::take_news(const api::News& news) {
  if (const auto* exit = std::get_if<Exit>(&news)) return kill(exit->detail);

  const auto& [action, verdict] = std::get<api::Decision>(news);
  if (verdict.outcome == Outcome::allow) return;
  std::string words = text::report(action, verdict);
  if (verdict.attempt == order_.facts.exec && verdict.outcome == Outcome::deny) {
    obstacle_ = std::move(words);
  } else {
    notice(std::move(words));
  }
}

void Process::prepare() {
  if (job_ || over_) return;

  const auto take_output = [this](actors::OutputStream stream, const std::string& bytes) {
    (stream == actors::OutputStream::out ? unread_.out : unread_.err) += bytes;
    offer_output();
  };
  job_ = holdings_.premises->prepare(
      order_, {.skill_changed = [this](const std::string& folder) { withdraw_skill(folder); },
               .ready = [this](std::vector<int> gate, int door) { start(std::move(gate), door); },
               .output = take_output,
               .written = [this](bool taken) { take_written(taken); },
               .notice = [this](std::string words) { notice(std::move(words)); },
               .ended = [this](Exit exit) { conclude(std::move(exit)); }});
}

// It is in the gate's mailbox ahead of anything that the command can ask for.
void Process::withdraw_skill(const std::string& folder) {
  holdings_.exec->withdraw_skill(folder, [self = shared_from_this()](const Answer<void>& done) {
    if (!done) self->kill(done.error().message);
  });
}

void Process::start(std::vector<int> listeners, int door) {
  const auto& open_door = bearer_.services().hosting->open_door;
  if (door >= 0 && open_door) {
    door_ = open_door(door, sandbox_door(holdings_.exec));
  } else if (door >= 0) {
    ::close(door);
  }

  const Then<void> run = [self = shared_from_this()](const Answer<void>& recorded) {
    if (!recorded) return self->kill(recorded.error().message);
    if (self->over_) return;
    self->started_ = true;
    self->job_->start();
    self->feed();
    self->offer_output();
  };
  holdings_.exec->serve(std::move(listeners), [exec = holdings_.exec, run](const auto& served) {
    if (!served) return run(served);
    exec->start(run);
  });
}

void Process::feed() {
  if (!started_ || over_ || feeding_) return;
  if (!writings_.empty()) {
    feeding_ = true;
    job_->write(std::move(writings_.front().data));
  } else if (input_closed_) {
    job_->close_input();
  }
}

void Process::take_written(bool taken) {
  feeding_ = false;
  if (!taken) return refuse_writings();

  const Then<void> then = std::move(writings_.front().then);
  writings_.pop_front();
  if (then) then({});
  feed();
}

void Process::refuse_writings() {
  input_closed_ = true;
  for (const Writing& writing : std::exchange(writings_, {})) {
    if (writing.then) writing.then(input_is_closed());
  }
}

void Process::notice(std::string words) {
  if (unread_.notices.size() < most_unread_notices) unread_.notices.push_back(std::move(words));
  offer_output();
}

void Process::offer_output() {
  if (reader_ && unread_ != api::Output{}) {
    // A read that led to this output taints ahead of whatever the caller does with it.
    bearer_.runtime().catch_up();
    api::Output output = std::exchange(unread_, api::Output{.exit = unread_.exit});
    std::exchange(reader_, {})(std::move(output));
  }
  if (started_ && !over_ && unread_.out.size() + unread_.err.size() < most_unread_output) {
    job_->want_output();
  }
}

// The ending goes straight to the exec, because its token is gone once its session has closed.
void Process::conclude(Exit exit) {
  over_ = true;
  const auto self = shared_from_this();
  job_.reset();
  door_.reset();
  refuse_writings();

  Exit recorded = exit;
  recorded.detail = text::printable(exit.detail, longest_ending_detail);
  const auto tell_reader = [self, exit](const Reply& reply) mutable {
    const auto* refusal = std::get_if<Refusal>(&reply);
    if (refusal != nullptr && refusal->code == RefusalCode::unavailable) {
      self->notice("the command's end is not in the log: " + refusal->message);
    }
    self->unread_.exit = std::move(exit);
    self->admission_.reset();
    self->holdings_.exec.reset();
    self->holdings_.premises.reset();
    self->bearer_.services().hosting->processes.erase(self);
    self->offer_output();
  };

  // Its slot is free once the gate has heard, and the next command must find it so.
  actors::Runtime& runtime = bearer_.runtime();
  runtime.submit(stream(), exec::Input{exec::End{std::move(recorded)}});
  const auto clean = [&runtime, to = stream(), tell_reader](const Answer<void>& /*swept*/) {
    runtime.submit(to, exec::Input{exec::Clean{}},
                   [&runtime, tell_reader](const Reply&) { runtime.when_recorded(tell_reader); });
  };
  bearer_.services().private_files->sweep(order_.facts.agent, order_.facts.session, clean);
}

}  // namespace tipstaff::capabilities
