#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "adapters/net/openssl.hpp"
#include "adapters/net/pipe.hpp"
#include "adapters/net/socket.hpp"
#include "kernel/base/limits.hpp"

namespace tipstaff::io {

class TlsLayer;

/// A buffered TCP connection, plain or TLS: the one stream type. Tasks may `fill` while one other
/// writes. After a cancelled write it is good only for closing.
class Stream {
 public:
  /// How the peer's side stands, behind whatever is buffered.
  enum class Input : std::uint8_t {
    open,
    ended,
    /// TCP ended without TLS saying goodbye, so an attacker on the path may have cut it short.
    cut,
    broken,
  };

  static constexpr std::size_t default_capacity = 64 * kibibyte;

  explicit Stream(Socket socket, std::size_t capacity = default_capacity);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  /// Shakes hands, in the role that `tls` was set up for. What is buffered is the peer's first
  /// part.
  Task<Result<void>> secure(Tls tls);

  /// Null for a plain stream.
  [[nodiscard]] SSL* tls() const;

  /// Received and not yet consumed. The bytes stay where they are until the next `fill`.
  [[nodiscard]] std::string_view buffered() const { return {input_.get() + begin_, end_ - begin_}; }
  void consume(std::size_t count) { begin_ += count; }
  [[nodiscard]] bool full() const { return end_ - begin_ == capacity_; }

  /// Waits for more. False when none will come, or when the buffer is full.
  Task<bool> fill();

  [[nodiscard]] Input input() const { return state_; }

  /// Why a read or a write failed.
  [[nodiscard]] const std::string& problem() const { return problem_; }

  /// Whether the peer has said nothing, not even goodbye, as far as the loop has seen.
  [[nodiscard]] bool quiet();

  /// Whether the peer has closed, even behind bytes that are still unread. It asks the kernel.
  [[nodiscard]] bool hung_up() const;

  /// Ends when the peer has closed. Meanwhile its bytes gather in the buffer.
  Task<> departure();

  /// What is appended here goes out with the next `send`.
  [[nodiscard]] std::string& queued() { return queued_; }

  /// Sends what is queued and then `more`, which is not copied.
  Task<bool> send(std::string_view more = {});

  /// For plain streams with nothing buffered or queued. The first waits for input, and gives zero
  /// at its end. The second raises SIGPIPE, which the process must ignore.
  Task<std::size_t> splice_into(const Pipe& pipe);
  Task<bool> splice_from(const Pipe& pipe, std::size_t count);

  /// Tells the peer that nothing more will be sent. As `Input::cut`, TLS says no goodbye.
  Task<> end_output(Input how = Input::ended);

  /// Ends the output and discards input for a while. To close with input unread would reset the
  /// connection, and could take the last answer with it.
  Task<> linger();

  /// Makes the close a reset, so that the peer cannot take what it has for the whole.
  void abort();

  [[nodiscard]] Socket& socket() { return socket_; }

 private:
  std::size_t receive(std::span<char> space);
  std::size_t note_read(ssize_t count, std::size_t wanted);
  bool try_fill();
  Task<bool> transmit(std::string_view first, std::string_view second);
  Task<bool> transmit_sealed();
  Task<bool> discard_input();

  Socket socket_;
  std::unique_ptr<TlsLayer> tls_;
  std::size_t capacity_;
  std::unique_ptr<char[]> input_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  Input state_ = Input::open;
  /// The same for the TCP connection under TLS.
  Input wire_ = Input::open;
  unsigned reads_in_a_row_ = 0;
  std::string queued_;
  std::string problem_;
};

}  // namespace tipstaff::io
