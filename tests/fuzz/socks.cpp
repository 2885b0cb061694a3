// The input is what a client sends. It is read as each of the three messages.
#include "adapters/http/socks.hpp"

#include "tests/fuzz/targets.hpp"

namespace tipstaff::fuzz {
namespace {

namespace socks5 = http::socks;

std::string socks_text(const socks5::Greeting& greeting) {
  return {greeting.offers_nothing ? 'y' : 'n', greeting.offers_password ? 'y' : 'n'};
}

std::string socks_text(const socks5::Login& login) {
  return login.password;
}

std::string socks_text(const socks5::Order& order) {
  return (order.connect ? "connect " : "other ") + order.host + " " + std::to_string(order.port);
}

/// Empty while the parser wants more.
template <class Parse>
std::string socks_outcome(const Parse& parse, std::string_view input) {
  std::string_view rest = input;
  const auto message = parse(rest);
  if (!message) return "refused: " + message.error();
  if (!*message) {
    require(rest == input, "nothing is taken of a message that is not whole");
    return {};
  }
  require(input.ends_with(rest), "what follows a message is left as it is");
  return std::to_string(input.size() - rest.size()) + " bytes: " + socks_text(**message);
}

template <class Parse>
void check_socks_arrival(const Parse& parse, std::string_view input) {
  constexpr std::size_t longest_message = 3 + 2 * 255;

  std::string settled;
  for (std::size_t size = 0; size <= std::min(input.size(), longest_message); ++size) {
    const std::string outcome = socks_outcome(parse, input.substr(0, size));
    require(settled.empty() || outcome == settled, "later bytes do not change a result");
    settled = outcome;
  }
  require(socks_outcome(parse, input) == settled, "no message is longer than the protocol allows");
}

void check_socks_round_trip(Choices choices) {
  const std::uint8_t high = choices.byte();
  const std::uint8_t low = choices.byte();
  const std::string_view name = choices.bytes(255);

  std::string sent{socks5::version, 1, 0, 3, static_cast<char>(name.size())};
  sent.append(name).append({static_cast<char>(high), static_cast<char>(low)});
  std::string_view rest = sent;
  const auto order = socks5::parse_order(rest).value_or(std::nullopt);
  require(order && order->connect && order->host == name && order->port == high * 256 + low &&
              rest.empty(),
          "an order is read as it was written");
}

}  // namespace

void socks(std::string_view input) {
  check_socks_arrival(socks5::parse_greeting, input);
  check_socks_arrival(socks5::parse_login, input);
  check_socks_arrival(socks5::parse_order, input);
  check_socks_round_trip(Choices{input});
}

}  // namespace tipstaff::fuzz
