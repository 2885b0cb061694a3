#include "adapters/http/name_server.hpp"

#include <sys/socket.h>

#include <array>
#include <utility>

#include "adapters/http/wire_reader.hpp"
#include "adapters/net/stream.hpp"

namespace tipstaff::http {
namespace {

/// A question comes first and is far shorter, so nothing is lost with the rest of a datagram.
constexpr std::size_t longest_query = 4 * kibibyte;

void answer_datagram(int descriptor, SyntheticNames& names) {
  std::array<char, longest_query> query{};
  sockaddr_storage storage{};
  auto* const sender = reinterpret_cast<sockaddr*>(&storage);
  socklen_t sender_size = sizeof storage;

  const ssize_t size = ::recvfrom(descriptor, query.data(), query.size(), 0, sender, &sender_size);
  if (size <= 0) return;

  if (const auto answer = answer_query({query.data(), static_cast<std::size_t>(size)}, names)) {
    ::sendto(descriptor, answer->data(), answer->size(), MSG_NOSIGNAL, sender, sender_size);
  }
}

}  // namespace

io::Task<> serve_dns_datagrams(io::Socket socket, SyntheticNames& names) {
  for (;;) {
    co_await socket.readable();
    answer_datagram(socket.fd(), names);
  }
}

io::Task<> serve_dns_stream(io::Socket socket, SyntheticNames& names) {
  io::Stream client{std::move(socket), longest_query};

  for (bool open = true; open;) {
    WireReader reader{client.buffered()};
    const std::string_view query = reader.counted(2);
    if (reader.ran_out()) {
      open = co_await client.fill();
      continue;
    }

    const std::optional<std::string> answer = answer_query(query, names);
    if (!answer) co_return;

    client.consume(2 + query.size());
    write_number(client.queued(), static_cast<std::uint32_t>(answer->size()), 2);
    open = co_await client.send(*answer);
  }
}

}  // namespace tipstaff::http
