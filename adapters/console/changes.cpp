#include "adapters/console/changes.hpp"

namespace tipstaff::console {
namespace {

/// An outage makes no record, so this is also how soon a page hears of one.
constexpr Duration quiet_while = std::chrono::seconds{10};

/// It gathers a burst into one update, and bounds how often a page can have the lists made.
constexpr Duration gathering = std::chrono::milliseconds{150};

bool changes_a_session(const gate::Event& event) {
  if (const auto* session = std::get_if<gate::SessionEvent>(&event)) {
    return !std::holds_alternative<gate::SessionRenewed>(*session);
  }
  return std::holds_alternative<gate::TaintEvent>(event) ||
         std::holds_alternative<gate::ContentEvent>(event) ||
         std::holds_alternative<gate::PolicyEvent>(event);
}

}  // namespace

Changes::Changes(actors::Runtime& runtime)
    : runtime_{runtime}, following_{runtime.follow([this](const Record& one) { note(one); })} {
  const std::uint64_t last = runtime.recorded_seq();
  latest_ = {.questions = last, .grants = last, .sessions = last, .history = last};
}

void Changes::note(const Record& record) {
  // Records that are found in the log after an outage do not come this way.
  const bool missed_some = latest_.history != record.seq - 1;
  if (missed_some) latest_.questions = latest_.grants = latest_.sessions = record.seq;
  latest_.history = record.seq;

  for (const Event& event : record.result.events) {
    if (std::holds_alternative<approval::Event>(event)) latest_.questions = record.seq;

    if (const auto* gated = std::get_if<gate::Event>(&event)) {
      if (std::holds_alternative<gate::GrantEvent>(*gated)) latest_.grants = record.seq;
      if (changes_a_session(*gated)) latest_.sessions = record.seq;
    }
  }
  moved_.raise();
}

bool Changes::moved_from(const Versions& seen) const {
  return seen.questions != latest_.questions || seen.grants != latest_.grants ||
         seen.sessions != latest_.sessions || (seen.history && seen.history != latest_.history);
}

io::Task<> Changes::until_moved(Versions seen) {
  while (!moved_from(seen)) {
    co_await moved_.wait();
  }
}

io::Task<Versions> Changes::after(Versions seen) {
  {
    io::Task<> change = until_moved(seen);
    io::Task<> quiet = io::sleep(runtime_.loop(), quiet_while);
    co_await io::first_of(change, quiet);
  }
  co_await io::sleep(runtime_.loop(), gathering);
  co_return latest_;
}

}  // namespace tipstaff::console
