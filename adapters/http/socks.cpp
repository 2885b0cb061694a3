#include "adapters/http/socks.hpp"

#include <arpa/inet.h>

#include <array>
#include <utility>

#include "adapters/http/wire_reader.hpp"

namespace tipstaff::http::socks {
namespace {

constexpr char login_version = 1;
constexpr std::uint32_t connect_command = 1;
constexpr char ipv4_type = 1;
constexpr char name_type = 3;
constexpr char ipv6_type = 4;

template <class Message>
std::optional<Message> if_whole(Message message, const WireReader& reader,
                                std::string_view& input) {
  if (reader.ran_out()) return std::nullopt;
  input = reader.rest();
  return message;
}

bool begins_otherwise(std::string_view input, char expected) {
  return !input.empty() && input.front() != expected;
}

std::string address_text(int family, std::string_view bytes) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (!bytes.empty()) ::inet_ntop(family, bytes.data(), text.data(), text.size());
  return text.data();
}

}  // namespace

Result<std::optional<Greeting>> parse_greeting(std::string_view& input) {
  if (begins_otherwise(input, version)) return failure("it is not SOCKS5");

  WireReader reader{input};
  reader.bytes(1);
  const std::string_view methods = reader.counted(1);
  const auto offers = [methods](Method method) {
    return methods.find(static_cast<char>(method)) != std::string_view::npos;
  };
  return if_whole(Greeting{offers(Method::nothing), offers(Method::password)}, reader, input);
}

Result<std::optional<Login>> parse_login(std::string_view& input) {
  if (begins_otherwise(input, login_version)) return failure("it is not a SOCKS5 login");

  WireReader reader{input};
  reader.bytes(1);
  reader.counted(1);  // The user's name says nothing that the token does not.
  Login login{std::string{reader.counted(1)}};
  return if_whole(std::move(login), reader, input);
}

Result<std::optional<Order>> parse_order(std::string_view& input) {
  if (begins_otherwise(input, version)) return failure("it is not a SOCKS5 request");

  WireReader reader{input};
  reader.bytes(1);
  Order order{.connect = reader.number(1) == connect_command};
  reader.bytes(1);

  const std::uint32_t type = reader.number(1);
  if (type == ipv4_type) {
    order.host = address_text(AF_INET, reader.bytes(sizeof(in_addr)));
  } else if (type == ipv6_type) {
    order.host = address_text(AF_INET6, reader.bytes(sizeof(in6_addr)));
  } else if (type == name_type) {
    order.host = reader.counted(1);
  } else if (!reader.ran_out()) {
    return failure("SOCKS5 has no such kind of address");
  }

  order.port = static_cast<std::uint16_t>(reader.number(2));
  return if_whole(std::move(order), reader, input);
}

std::string answer_greeting(Method method) {
  return {version, static_cast<char>(method)};
}

std::string answer_login(bool accepted) {
  return {login_version, static_cast<char>(accepted ? 0 : 1)};
}

/// The bound address is all zeros: the host's own is none of a sandbox's business.
std::string answer_order(Status status) {
  return {version, static_cast<char>(status), 0, ipv4_type, 0, 0, 0, 0, 0, 0};
}

}  // namespace tipstaff::http::socks
