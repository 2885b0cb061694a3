#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "actors/ports/loop.hpp"
#include "actors/quota.hpp"
#include "adapters/net/wait.hpp"
#include "kernel/base/result.hpp"

namespace tipstaff::io {

using Addresses = Result<std::vector<std::string>>;

/// The system's resolver, which blocks. The families alternate, in the system's order.
Addresses look_up(const std::string& name);

/// Looks names up on threads of its own, so that a slow name delays neither the loop nor another
/// name. Each client of the proxy has one, and can use up only its own threads and its agent's.
class Resolver {
 public:
  using LookUp = std::function<Addresses(const std::string&)>;

  /// Each thread takes a share beside `threads` until it ends, and without one its lookup fails.
  Resolver(actors::Loop& loop, actors::Share threads, LookUp source = look_up);
  Resolver(const Resolver&) = delete;
  Resolver& operator=(const Resolver&) = delete;
  /// It does not wait for lookups that are under way.
  ~Resolver();

  /// Callers that ask for one name at the same time, or just after, share the answer.
  Task<Addresses> resolve(std::string name);

  /// False while a lookup waits for a thread, and after it has failed to get one.
  [[nodiscard]] bool has_tried(const std::string& name) const;

 private:
  struct Lookup;
  struct Mailbox;

  void start_next();
  void forget_old();

  actors::Loop* loop_;
  actors::Share agents_threads_;
  LookUp source_;
  std::shared_ptr<Mailbox> mailbox_;
  std::map<std::string, std::shared_ptr<Lookup>> lookups_;
  std::deque<std::shared_ptr<Lookup>> queue_;
  std::size_t threads_ = 0;
};

}  // namespace tipstaff::io
