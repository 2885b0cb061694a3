#include "actors/group_commit.hpp"

#include <span>
#include <utility>

namespace tipstaff::actors {
namespace {

/// The room that a burst took is given back, if it is for more records than this.
constexpr std::size_t roomy_group = 1024;

}  // namespace

void GroupCommit::resume(std::uint64_t seq) {
  ordered_ = written_ = seq;

  // What the last daemon wrote may never have been synced, and new effects rest on it.
  synced_ = 0;
  sync_needed_ = seq;
}

const Record& GroupCommit::add(Record&& record, ReplyHandler done) {
  record.seq = ++ordered_;
  if (strict_ || needs_sync(record)) sync_needed_ = record.seq;
  waiters_.push_back({record.seq, sync_needed_, false, std::move(done)});
  return records_.emplace_back(std::move(record));
}

void GroupCommit::add_barrier(ReplyHandler done) {
  waiters_.push_back({ordered_, sync_needed_, true, std::move(done)});
}

Result<void> GroupCommit::write() {
  if (written_ < ordered_) {
    const auto unwritten = std::span{records_}.last(ordered_ - written_);
    if (auto appended = log_.append(unwritten); !appended) return appended;
    written_ = ordered_;
  }
  release();
  return {};
}

void GroupCommit::synced(std::uint64_t seq) {
  synced_ = seq;
  release();
}

void GroupCommit::abandon(const Refusal& refusal) {
  records_.clear();
  released_ = 0;
  ordered_ = written_;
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

    audience_.release(records_[released_++], waiter.done);
  }
  if (2 * released_ >= records_.size()) forget_released();
}

void GroupCommit::forget_released() {
  const auto count = static_cast<std::ptrdiff_t>(std::exchange(released_, 0));
  records_.erase(records_.begin(), records_.begin() + count);
  if (records_.empty() && records_.capacity() > roomy_group) records_.shrink_to_fit();
}

}  // namespace tipstaff::actors
