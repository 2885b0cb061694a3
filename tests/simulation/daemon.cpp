#include "tests/simulation/daemon.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace tipstaff::simulation {

Daemon::Daemon(Fault fault, std::function<void(const Record&)> released)
    : fault_{fault}, released_{std::move(released)} {
  if (fault_ != Fault::effect_before_record) following_ = audience_.follow(released_);
  crash(0);
}

void Daemon::submit(const Stream& to, Input input) {
  mail_.push_back({.to = to, .input = std::move(input)});
}

bool Daemon::deliver_one(Dice& dice) {
  const Mail* picked = dice.pick(mail_);
  if (picked == nullptr) return false;

  const auto first = std::ranges::find_if(
      mail_, [&](const Mail& mail) { return mail.to == picked->to && mail.from == picked->from; });
  Mail mail = std::move(*first);
  mail_.erase(first);
  take(std::move(mail));
  return true;
}

std::optional<Instant> Daemon::next_timer() const {
  if (timers_.empty()) return std::nullopt;
  return std::ranges::min_element(timers_, {}, [](const auto& timer) { return timer.second; })
      ->second;
}

bool Daemon::fire_timer() {
  const auto first =
      std::ranges::min_element(timers_, {}, [](const auto& timer) { return timer.second; });
  if (first == timers_.end() || first->second > now()) return false;

  const Stream stream = timers_.extract(first).key();
  take({.to = stream, .input = tick_input(stream.machine)});
  set_timer(stream);
  return true;
}

void Daemon::write() {
  if (!commit_.value().write()) throw std::logic_error("a healthy log refused a write");
  if (fault_ == Fault::sync_not_awaited) commit_.value().synced(log_.records.size());
}

void Daemon::sync() {
  synced_ = log_.records.size();
  commit_.value().synced(synced_);
}

bool Daemon::fail_write() {
  log_.broken = true;
  const bool failed = !commit_.value().write();
  log_.broken = false;
  return failed;
}

void Daemon::crash(std::size_t lost) {
  log_.records.resize(log_.records.size() - lost);
  History history = log_.recover().value();
  world_ = std::move(history.world);
  clock_.advance_to(history.time);
  commit_.emplace(log_, audience_, false).resume(history.seq);
  mail_.clear();
  timers_.clear();

  for (const Stream& stream : live_streams(world_)) {
    if (fault_ != Fault::timers_lost_at_restart) set_timer(stream);
    if (auto input = restart_input(world_, stream))
      take({.to = stream, .input = std::move(*input)});
  }
  if (fault_ == Fault::messages_not_resent) return;

  // They are older than anything that the restart itself has sent.
  std::list<Mail> resent;
  for (auto& [cause, message] : history.undelivered) {
    resent.push_back({log_.records.at(cause.first - 1).stream, message.to, std::move(message.input),
                      Cause{cause.first, cause.second}});
  }
  mail_.splice(mail_.begin(), resent);
}

void Daemon::take(Mail mail) {
  ++steps_;
  Record next{.time = now(),
              .rules = rules_version,
              .stream = std::move(mail.to),
              .cause = mail.cause,
              .input = std::move(mail.input)};
  next.result = step_with(fault_, world_, next.stream, next.input, next.time);
  tipstaff::apply(world_, next.stream, next.result.events, next.time);
  if (!next.result.events.empty()) set_timer(next.stream);

  const Record& record = commit_.value().add(std::move(next), {});
  std::uint32_t slot = 0;
  for (const Message& message : record.result.messages) {
    mail_.push_back({record.stream, message.to, message.input, Cause{record.seq, slot++}});
  }
  if (fault_ == Fault::effect_before_record) released_(record);
}

void Daemon::set_timer(const Stream& stream) {
  if (const std::optional<Instant> due = deadline(world_, stream)) {
    timers_[stream] = *due;
  } else {
    timers_.erase(stream);
  }
}

}  // namespace tipstaff::simulation
