#include "actors/group_commit.hpp"

#include <iterator>
#include <utility>

namespace tipstaff::actors {

void GroupCommit::resume(std::uint64_t seq) {
  ordered_ = written_ = seq;

  // What the last daemon wrote may never have been synced, and new effects rest on it.
  synced_ = 0;
  sync_needed_ = seq;
}

const Record& GroupCommit::add(Record record, ReplyHandler done) {
  record.seq = ++ordered_;
  if (strict_ || needs_sync(record)) sync_needed_ = record.seq;
  waiters_.push_back({record.seq, sync_needed_, false, std::move(done)});
  return unwritten_.emplace_back(std::move(record));
}

void GroupCommit::add_barrier(ReplyHandler done) {
  waiters_.push_back({ordered_, sync_needed_, true, std::move(done)});
}

Result<void> GroupCommit::write() {
  if (!unwritten_.empty()) {
    if (auto appended = log_.append(unwritten_); !appended) return appended;
    written_ = ordered_;
    std::move(unwritten_.begin(), unwritten_.end(), std::back_inserter(unreleased_));
    unwritten_.clear();
  }
  release();
  return {};
}

void GroupCommit::synced(std::uint64_t seq) {
  synced_ = seq;
  release();
}

void GroupCommit::abandon(const Refusal& refusal) {
  unwritten_.clear();
  unreleased_.clear();
  for (const Waiter& waiter : std::exchange(waiters_, {}))
    Audience::answer(waiter.done, refusal);
}

void GroupCommit::release() {
  while (!waiters_.empty() && waiters_.front().seq <= written_ &&
         waiters_.front().sync_needed <= synced_) {
    const Waiter waiter = std::move(waiters_.front());
    waiters_.pop_front();
    if (waiter.is_barrier) {
      Audience::answer(waiter.done, Done{});
      continue;
    }

    audience_.release(unreleased_.front(), waiter.done);
    unreleased_.pop_front();
  }
}

}  // namespace tipstaff::actors
