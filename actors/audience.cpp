#include "actors/audience.hpp"

#include <spdlog/spdlog.h>

#include <exception>
#include <utility>

namespace tipstaff::actors {
namespace {

template <class Value>
void call_guarded(const std::function<void(const Value&)>& handler, const Value& value) {
  try {
    handler(value);
  } catch (const std::exception& fault) {
    spdlog::error("a handler failed: {}", fault.what());
  }
}

}  // namespace

Subscription Audience::watch(std::string subject, ReplyHandler heard) {
  const auto entry = watchers_->emplace(std::move(subject), std::weak_ptr<ReplyHandler>{});
  const std::shared_ptr<ReplyHandler> handler{
      new ReplyHandler{std::move(heard)}, [watchers = watchers_, entry](const ReplyHandler* gone) {
        watchers->erase(entry);
        delete gone;
      }};
  entry->second = handler;
  return handler;
}

Subscription Audience::follow(std::function<void(const Record&)> seen) {
  Followers all = *followers_;
  std::erase_if(all, [](const auto& follower) { return follower.expired(); });
  const auto follower = std::make_shared<Follower>(std::move(seen));
  all.push_back(follower);
  followers_ = std::make_shared<Followers>(std::move(all));
  return follower;
}

void Audience::release(const Record& record, const ReplyHandler& done) {
  released_seq_ = record.seq;
  answer(done, record.result.reply);
  for (const Notice& notice : record.result.notices) {
    tell_watchers(notice.subject, notice.content);
  }
  const std::shared_ptr<const Followers> present = followers_;
  for (const auto& entry : *present) {
    if (const auto follower = entry.lock()) call_guarded(*follower, record);
  }
}

void Audience::tell_watchers(const std::string& subject, const Reply& reply) {
  const auto [first, last] = watchers_->equal_range(subject);
  tell(first, last, reply);
}

void Audience::tell_all_watchers(const Reply& reply) {
  tell(watchers_->begin(), watchers_->end(), reply);
}

void Audience::answer(const ReplyHandler& done, const Reply& reply) {
  if (done) call_guarded(done, reply);
}

void Audience::tell(Watchers::iterator first, Watchers::iterator last, const Reply& reply) {
  std::vector<std::weak_ptr<ReplyHandler>> present;
  for (; first != last; ++first)
    present.push_back(first->second);
  for (const auto& entry : present) {
    if (const auto handler = entry.lock()) call_guarded(*handler, reply);
  }
}

}  // namespace tipstaff::actors
