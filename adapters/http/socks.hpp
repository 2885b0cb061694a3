// SOCKS5's messages (RFC 1928 and 1929). These functions are pure.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "kernel/base/result.hpp"

namespace tipstaff::http::socks {

/// The first byte that a client sends, with which no HTTP request begins.
constexpr char version = 5;

struct Greeting {
  bool offers_nothing = false;
  bool offers_password = false;
};

struct Login {
  std::string password;
};

struct Order {
  /// Otherwise BIND or UDP ASSOCIATE.
  bool connect = false;
  /// A name as it was sent, or an address.
  std::string host;
  std::uint16_t port = 0;
};

/// Each drops its message from the front of `input`, or is empty while more bytes are needed.
Result<std::optional<Greeting>> parse_greeting(std::string_view& input);
Result<std::optional<Login>> parse_login(std::string_view& input);
Result<std::optional<Order>> parse_order(std::string_view& input);

enum class Method : std::uint8_t { nothing = 0, password = 2, unacceptable = 255 };
enum class Status : std::uint8_t {
  succeeded = 0,
  failed = 1,
  not_allowed = 2,
  unreachable = 4,
  unsupported = 7,
};

std::string answer_greeting(Method method);
std::string answer_login(bool accepted);
std::string answer_order(Status status);

}  // namespace tipstaff::http::socks
