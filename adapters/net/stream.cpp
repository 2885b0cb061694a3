#include "adapters/net/stream.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <system_error>
#include <utility>

#include "adapters/net/tls_layer.hpp"

namespace tipstaff::io {
namespace {

/// After this many, a fast sender waits for its next turn like everyone else.
constexpr unsigned most_reads_in_a_row = 8;

constexpr std::size_t tls_record = 16 * kibibyte;
constexpr std::size_t sealed_at_once = 128 * kibibyte;
constexpr Duration hang_up_check = std::chrono::milliseconds{200};
constexpr Duration longest_linger = std::chrono::seconds{30};

iovec io_vector(std::string_view bytes) {
  return {const_cast<char*>(bytes.data()), bytes.size()};
}

}  // namespace

Stream::Stream(Socket socket, std::size_t capacity)
    : socket_{std::move(socket)},
      capacity_{capacity},
      input_{std::make_unique_for_overwrite<char[]>(capacity)} {}

Stream::~Stream() = default;

SSL* Stream::tls() const {
  return tls_ ? tls_->native() : nullptr;
}

Task<Result<void>> Stream::secure(Tls tls) {
  tls_ = std::make_unique<TlsLayer>(std::move(tls), std::string{buffered()},
                                    [this](std::span<char> space) { return receive(space); });
  begin_ = end_;

  for (;;) {
    const TlsLayer::Step step = tls_->handshake();
    const bool sent = co_await transmit_sealed();
    if (step == TlsLayer::Step::done) co_return Result<void>{};
    if (step != TlsLayer::Step::starved) co_return failure(tls_->problem());
    if (!sent || wire_ != Input::open) co_return failure(problem_);

    co_await socket_.readable();
  }
}

std::size_t Stream::receive(std::span<char> space) {
  if (wire_ != Input::open || !socket_.may_have_input()) return 0;

  return note_read(::recv(socket_.fd(), space.data(), space.size(), 0), space.size());
}

std::size_t Stream::note_read(ssize_t count, std::size_t wanted) {
  if (count == 0) {
    wire_ = Input::ended;
    problem_ = "the connection was closed";
  } else if (count < 0 && errno != EAGAIN) {
    wire_ = Input::broken;
    problem_ = std::generic_category().message(errno);
  }

  if (std::cmp_less(count, wanted) || ++reads_in_a_row_ == most_reads_in_a_row) {
    reads_in_a_row_ = 0;
    socket_.drained();
  }
  return count > 0 ? static_cast<std::size_t>(count) : 0;
}

bool Stream::try_fill() {
  if (state_ != Input::open) return false;

  if (begin_ > 0) {
    std::memmove(input_.get(), input_.get() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
  }

  const std::size_t before = end_;
  std::span<char> space{input_.get() + end_, capacity_ - end_};
  if (!tls_) {
    end_ += receive(space);
    state_ = wire_;
    return end_ > before;
  }

  const TlsLayer::Step step = tls_->open(space);
  end_ = capacity_ - space.size();
  if (step == TlsLayer::Step::starved) {
    state_ = wire_ == Input::ended ? Input::cut : wire_;
  } else if (step != TlsLayer::Step::done) {
    state_ = step == TlsLayer::Step::closed ? Input::ended : Input::broken;
    problem_ = tls_->problem();
  }
  return end_ > before;
}

Task<bool> Stream::fill() {
  if (full()) co_return false;

  // Another task may be the one that reads.
  const std::size_t before = buffered().size();
  while (!try_fill() && buffered().size() == before) {
    if (state_ != Input::open) co_return false;
    co_await socket_.readable();
  }
  co_return true;
}

bool Stream::quiet() {
  if (buffered().empty() && socket_.may_have_input()) try_fill();
  return buffered().empty() && state_ == Input::open;
}

bool Stream::hung_up() const {
  pollfd watched{.fd = socket_.fd(), .events = POLLRDHUP};
  return state_ != Input::open || ::poll(&watched, 1, 0) > 0;
}

Task<> Stream::departure() {
  for (bool more = true; more;) {
    more = co_await fill();
  }
  while (!hung_up()) {
    co_await sleep(socket_.loop(), hang_up_check);
  }
}

Task<bool> Stream::transmit(std::string_view first, std::string_view second) {
  while (!first.empty() || !second.empty()) {
    std::array parts{io_vector(first), io_vector(second)};
    const msghdr message{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
    const ssize_t sent = ::sendmsg(socket_.fd(), &message, MSG_NOSIGNAL);

    if (sent >= 0) {
      const std::size_t of_first = std::min(first.size(), static_cast<std::size_t>(sent));
      first.remove_prefix(of_first);
      second.remove_prefix(static_cast<std::size_t>(sent) - of_first);
    } else if (errno == EAGAIN) {
      co_await socket_.writable();
    } else {
      problem_ = std::generic_category().message(errno);
      co_return false;
    }
  }
  co_return true;
}

Task<bool> Stream::transmit_sealed() {
  // A read may add to `sealed` while this waits, so the bytes are taken out of its reach.
  std::string records = std::exchange(tls_->sealed(), {});
  const bool sent = co_await transmit(records, "");

  records.clear();
  if (tls_->sealed().empty()) tls_->sealed() = std::move(records);
  co_return sent;
}

Task<bool> Stream::send(std::string_view more) {
  if (!tls_) {
    const bool sent = co_await transmit(queued_, more);
    queued_.clear();
    co_return sent;
  }

  if (!queued_.empty() && queued_.size() + more.size() <= tls_record) {
    queued_ += std::exchange(more, {});
  }
  bool sealed = tls_->seal(queued_);
  queued_.clear();

  do {
    const std::string_view part = more.substr(0, sealed_at_once);
    more.remove_prefix(part.size());
    sealed = sealed && tls_->seal(part);
    if (!sealed) {
      problem_ = tls_->problem();
      co_return false;
    }

    const bool sent = co_await transmit_sealed();
    if (!sent) co_return false;
  } while (!more.empty());
  co_return true;
}

Task<std::size_t> Stream::splice_into(const Pipe& pipe) {
  while (wire_ == Input::open) {
    if (!socket_.may_have_input()) co_await socket_.readable();

    const ssize_t moved = ::splice(socket_.fd(), nullptr, pipe.write_end.get(), nullptr,
                                   Pipe::capacity, SPLICE_F_NONBLOCK | SPLICE_F_MOVE);
    if (const std::size_t count = note_read(moved, Pipe::capacity); count > 0) co_return count;
  }
  co_return 0;
}

Task<bool> Stream::splice_from(const Pipe& pipe, std::size_t count) {
  while (count > 0) {
    const ssize_t moved = ::splice(pipe.read_end.get(), nullptr, socket_.fd(), nullptr, count,
                                   SPLICE_F_NONBLOCK | SPLICE_F_MOVE);
    if (moved > 0) {
      count -= static_cast<std::size_t>(moved);
    } else if (moved < 0 && errno == EAGAIN) {
      co_await socket_.writable();
    } else {
      problem_ = std::generic_category().message(errno);
      co_return false;
    }
  }
  co_return true;
}

Task<> Stream::end_output(Input how) {
  if (tls_ && how == Input::ended && state_ != Input::broken) {
    tls_->seal_goodbye();
    co_await transmit_sealed();
  }
  ::shutdown(socket_.fd(), SHUT_WR);
}

Task<bool> Stream::discard_input() {
  for (bool more = true; more;) {
    begin_ = end_;
    more = co_await fill();
  }
  co_return true;
}

Task<> Stream::linger() {
  co_await end_output();
  if (state_ == Input::open) co_await within(socket_.loop(), longest_linger, discard_input());
}

void Stream::abort() {
  const ::linger at_once{.l_onoff = 1, .l_linger = 0};
  ::setsockopt(socket_.fd(), SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
}

}  // namespace tipstaff::io
