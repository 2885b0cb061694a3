#include "adapters/prax/held_sessions.hpp"

#include "adapters/net/calls.hpp"
#include "kernel/base/sha256.hpp"

namespace tipstaff::prax {
namespace {

constexpr Duration held_after_use = std::chrono::minutes{15};
/// A delegate closes with its parent, and nobody says so here.
constexpr std::size_t closed_are_dropped_every = 256;

}  // namespace

void HeldSessions::hold(std::string_view token, Session session) {
  const Digest hash = sha256(token);
  actors::Loop& loop = services_.runtime.loop();
  if (!held_.contains(hash) && held_.size() % closed_are_dropped_every == 0) {
    std::erase_if(held_,
                  [](const auto& one) { return !one.second.session->bearer().check_token(); });
  }
  held_[hash] = {std::move(session),
                 loop.at(loop.now() + held_after_use, [this, hash] { held_.erase(Digest{hash}); })};
}

void HeldSessions::drop(std::string_view token) {
  held_.erase(sha256(token));
}

io::Task<Answer<HeldSessions::Session>> HeldSessions::use(std::string_view token) {
  Session session;
  if (const auto found = held_.find(sha256(token)); found != held_.end()) {
    session = found->second.session;
  } else {
    const auto door = capabilities::main_door(services_);
    const auto access = co_await io::call<capabilities::Access>(*door, &capabilities::Door::login,
                                                                capabilities::Peer::other, token);
    if (!access) co_return refused(access.error());
    session = std::get<Session>(access->capability);
  }

  hold(token, session);
  co_return session;
}

}  // namespace tipstaff::prax
