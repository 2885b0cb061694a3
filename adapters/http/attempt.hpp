// The proxy's side of the protocol with the gate.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "adapters/http/caller.hpp"
#include "adapters/http/rejection.hpp"
#include "adapters/net/stream.hpp"

namespace tipstaff::http {

/// One attempt at an action, from its verdict to its outcome. However it comes to be destroyed, the
/// log hears of it: a hold is abandoned, and what was allowed is finished.
class Attempt {
 public:
  Attempt(Caller& caller, Action action);
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;
  ~Attempt();

  [[nodiscard]] Caller& caller() const { return *caller_; }

  /// What `judge` submits.
  [[nodiscard]] gate::Judge& plea() { return plea_; }

  /// Empty once the action is allowed and that is recorded. It waits while a person is asked,
  /// unless `client` goes away.
  io::Task<Objection> judge(io::Stream* client);

  /// Whether `judge` objected only because it must be called again with the body.
  [[nodiscard]] bool needs_body() const;

  /// The body that a person would be shown. It is kept beside the log only if the next verdict
  /// names a question, so that the limit on questions also bounds the disk that they take.
  void keep_if_asked(std::string content);

  /// Those of the addresses that may be dialled.
  io::Task<tl::expected<std::vector<std::string>, Rejection>> vet(
      std::vector<std::string> addresses, std::uint16_t port);

  /// Names the vetted addresses in use, which a new policy must allow too.
  void rely_on(std::vector<std::string> addresses, std::uint16_t port);

  /// The verdict is from an earlier epoch. Nothing may be sent, either way, before `standing`.
  [[nodiscard]] bool stale() const { return epoch_ != caller_->epoch(); }
  io::Task<> standing();

  /// What `work` comes to. Meanwhile the action is judged again whenever it is stale, and if it is
  /// no longer allowed, `work` is cancelled and the result is the rejection.
  template <class Value>
  io::Task<Value> while_allowed(io::Task<Value> work) {
    io::Task<Value> running = std::move(work);
    io::Task<Rejection> revoked = revocation();
    co_await io::first_of(running, revoked);
    if (running.done()) co_return running.result();

    if constexpr (std::is_same_v<Value, Objection>) {
      co_return revoked.result();
    } else {
      co_return tl::unexpected{revoked.result()};
    }
  }

  /// What is recorded at the end. Its `failure` is set until `conclude`.
  [[nodiscard]] gate::Finish& outcome();
  void conclude(const Objection& objection);

 private:
  struct Docket;

  io::Task<> await_answer();
  io::Task<Objection> judge_again();
  io::Task<Rejection> revocation();
  [[nodiscard]] Rejection rejection_in(const Reply& reply) const;

  Caller* caller_;
  gate::Judge plea_;
  std::shared_ptr<Docket> docket_;
  /// The attempt that a person approved when this one was judged again. It ends with this one.
  std::unique_ptr<Attempt> renewal_;
  std::uint64_t epoch_ = 0;
  std::vector<std::string> addresses_;
  std::uint16_t port_ = 0;
};

/// Has the gate deny and record what could not be understood. Only the first line of `sent` is
/// kept, since later ones may hold credentials.
io::Task<Rejection> malformed(Caller& caller, std::string_view sent, std::string problem);

}  // namespace tipstaff::http
