// For the connections that have not shown whose they are.
#pragma once

#include <sys/socket.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>

namespace tipstaff::os {

/// When it is full, the connection that has waited longest is shut down. If the newcomer were
/// turned away instead, anybody could lock the others out with silent connections. It stays on one
/// thread.
class WaitingRoom {
 public:
  static constexpr std::size_t usual_seats = 1024;

  explicit WaitingRoom(std::size_t seats = usual_seats) : seats_{seats} {}

  /// Drop the seat before the socket is closed. It may outlive the room.
  [[nodiscard]] std::shared_ptr<void> seat(int socket) {
    if (!seated_->empty() && seated_->size() >= seats_) {
      ::shutdown(seated_->begin()->second, SHUT_RDWR);
      seated_->erase(seated_->begin());
    }
    seated_->emplace(++arrivals_, socket);
    return {nullptr, [seated = seated_, key = arrivals_](void* /*none*/) { seated->erase(key); }};
  }

 private:
  using Sockets = std::map<std::uint64_t, int>;

  std::size_t seats_;
  std::uint64_t arrivals_ = 0;
  std::shared_ptr<Sockets> seated_ = std::make_shared<Sockets>();
};

}  // namespace tipstaff::os
