#include "adapters/sandbox/channel.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace tipstaff::sandbox {
namespace {

constexpr std::size_t most_descriptors = 4;

/// The storage for one message, in the form that sendmsg and recvmsg take.
struct Packet {
  std::array<std::int64_t, 2> words{};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(most_descriptors * sizeof(int))> rights{};
  iovec body{words.data(), sizeof words};
  msghdr header{.msg_iov = &body,
                .msg_iovlen = 1,
                .msg_control = rights.data(),
                .msg_controllen = rights.size()};
};

}  // namespace

std::pair<os::Fd, os::Fd> make_channel() {
  std::array ends{-1, -1};
  ::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data());
  return {os::Fd{ends[0]}, os::Fd{ends[1]}};
}

bool send_message(int channel, Say say, std::int64_t value, std::span<const int> descriptors) {
  if (descriptors.size() > most_descriptors) return false;

  Packet packet;
  packet.words = {static_cast<std::int64_t>(say), value};
  if (descriptors.empty()) {
    packet.header.msg_controllen = 0;
  } else {
    cmsghdr* rights = CMSG_FIRSTHDR(&packet.header);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(descriptors.size_bytes());
    std::memcpy(CMSG_DATA(rights), descriptors.data(), descriptors.size_bytes());
    packet.header.msg_controllen = CMSG_SPACE(descriptors.size_bytes());
  }

  return TEMP_FAILURE_RETRY(::sendmsg(channel, &packet.header, MSG_NOSIGNAL)) > 0;
}

std::optional<Message> receive_message(int channel) {
  Packet packet;
  auto size = TEMP_FAILURE_RETRY(::recvmsg(channel, &packet.header, MSG_CMSG_CLOEXEC));
  // A peer that left with messages unread causes one reset, ahead of its own last words.
  if (size < 0 && errno == ECONNRESET) size = ::recvmsg(channel, &packet.header, MSG_CMSG_CLOEXEC);
  if (size != sizeof packet.words) return std::nullopt;

  Message message{.say = static_cast<Say>(packet.words[0]), .value = packet.words[1]};
  const cmsghdr* rights = CMSG_FIRSTHDR(&packet.header);
  if (rights != nullptr && rights->cmsg_type == SCM_RIGHTS) {
    for (std::size_t at = 0; CMSG_LEN(at) < rights->cmsg_len; at += sizeof(int)) {
      int descriptor = -1;
      std::memcpy(&descriptor, CMSG_DATA(rights) + at, sizeof descriptor);
      message.descriptors.emplace_back(descriptor);
    }
  }
  return message;
}

}  // namespace tipstaff::sandbox
