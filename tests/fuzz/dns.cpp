// The input is one query. The C library's resolver reads the response.
#include "adapters/http/dns.hpp"

#include <arpa/inet.h>
#include <arpa/nameser.h>

#include <array>

#include "kernel/net/host.hpp"
#include "tests/fuzz/targets.hpp"

namespace tipstaff::fuzz {
namespace {

/// The question's name without the resolver's escapes.
std::string name_asked(std::string_view message) {
  Choices labels{message.substr(NS_HFIXEDSZ)};
  std::string name;
  while (const std::uint8_t size = labels.byte()) {
    name.append(labels.bytes(size)).append(".");
  }
  return name;
}

void check_answer(ns_msg& response, std::string_view query, const http::SyntheticNames& names) {
  ns_rr answer{};
  require(::ns_parserr(&response, ns_s_an, 0, &answer) == 0 && answer.rdlength == NS_INADDRSZ,
          "an answer is one IPv4 address");
  require(answer.rdata[0] == 127, "every address is on loopback");

  std::array<char, INET_ADDRSTRLEN> address{};
  ::inet_ntop(AF_INET, answer.rdata, address.data(), address.size());
  const Result<Host> asked = net::parse_host(name_asked(query));
  require(asked.has_value(), "only a valid name gets an address");
  if (std::string_view{address.data()} == "127.0.0.1") {
    return require(("." + asked->text).ends_with(".localhost"), "only localhost is 127.0.0.1");
  }
  require(names.meaning_of(Host{address.data()}) == asked, "the address stands for the name");
}

}  // namespace

void dns(std::string_view input) {
  http::SyntheticNames names;
  const std::optional<std::string> response = http::answer_query(input, names);
  require(http::answer_query(input, names) == response, "a repeated query gets the same response");
  if (!response) return;

  require(response->size() <= NS_PACKETSZ, "a response fits a plain datagram");
  require(response->starts_with(input.substr(0, 2)), "a response has its query's id");
  require(!http::answer_query(*response, names), "a response is never answered");

  ns_msg parsed{};
  const auto* bytes = reinterpret_cast<const unsigned char*>(response->data());
  require(::ns_initparse(bytes, static_cast<int>(response->size()), &parsed) == 0,
          "a resolver can read the response");
  if (ns_msg_count(parsed, ns_s_an) > 0) check_answer(parsed, input, names);
}

}  // namespace tipstaff::fuzz
