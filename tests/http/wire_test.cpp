// The pure parsers of DNS, SOCKS5 and the TLS hello.
#include <random>

#include <fmt/format.h>

#include "adapters/http/dns.hpp"
#include "adapters/http/opening.hpp"
#include "adapters/http/socks.hpp"
#include "adapters/http/wire_reader.hpp"
#include "adapters/net/openssl.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::http {
namespace {

std::string with_count(std::string_view bytes, std::size_t width) {
  std::string out;
  write_number(out, static_cast<std::uint32_t>(bytes.size()), width);
  return out.append(bytes);
}

std::string query_for(std::initializer_list<std::string_view> labels, std::uint32_t type = 1) {
  std::string query{"\x12\x34\1\0\0\1\0\0\0\0\0\0", 12};
  for (const std::string_view label : labels) {
    query += with_count(label, 1);
  }
  query += '\0';
  write_number(query, type << 16U | 1U, 4);
  return query;
}

Host dotted(std::uint32_t address) {
  return {fmt::format("{}.{}.{}.{}", address >> 24U, address >> 16U & 255U, address >> 8U & 255U,
                      address & 255U)};
}

Host address_in(const std::string& answer) {
  return dotted(WireReader{std::string_view{answer}.substr(answer.size() - 4)}.number(4));
}

/// What OpenSSL sends.
std::string real_hello(const char* name) {
  const io::TlsContext context{SSL_CTX_new(TLS_client_method())};
  const io::Tls tls{SSL_new(context.get())};
  BIO* out = BIO_new(BIO_s_mem());
  SSL_set_bio(tls.get(), BIO_new(BIO_s_mem()), out);
  if (name != nullptr) SSL_set_tlsext_host_name(tls.get(), name);
  SSL_connect(tls.get());

  char* bytes = nullptr;
  const long size = BIO_get_mem_data(out, &bytes);
  return {bytes, static_cast<std::size_t>(size)};
}

std::string hello_with(const std::string& extensions) {
  const std::string body = std::string(34 + 1 + 2 + 1, '\0') + with_count(extensions, 2);
  return "\x16\3\1" + with_count("\1" + with_count(body, 3), 2);
}

std::string name_entry(std::string_view name) {
  return '\0' + with_count(name, 2);
}

std::string name_extension(const std::string& entries) {
  return std::string(2, '\0') + with_count(with_count(entries, 2), 2);
}

std::optional<std::string> name_in(std::string_view hello) {
  return parse_client_hello(hello).value().value().server_name;
}

}  // namespace

TEST_CASE("A name gets one address in any letter case, and the address leads back to it") {
  SyntheticNames names;
  const std::string query = query_for({"API", "test"});
  const std::string answer = answer_query(query, names).value();

  CHECK(answer.substr(0, 8) == std::string{"\x12\x34\x85\x80\0\1\0\1", 8});
  CHECK(answer.substr(12).starts_with(query.substr(12)));
  CHECK(address_in(answer) == address_in(answer_query(query_for({"api", "test"}), names).value()));
  CHECK(names.meaning_of(address_in(answer)).value().text == "api.test");
  CHECK(names.meaning_of({"127.0.0.1"}).value().text == "127.0.0.1");
  CHECK_FALSE(SyntheticNames{}.meaning_of(address_in(answer)));
  CHECK(address_in(answer_query(query_for({"localhost"}), names).value()).text == "127.0.0.1");
}

TEST_CASE("Other questions get an answer without records, and responses get none") {
  SyntheticNames names;
  const auto code_of = [&](const std::string& query) {
    const std::string answer = answer_query(query, names).value();
    CHECK(answer[7] == 0);
    return answer[3] & 15;
  };

  CHECK(code_of(query_for({"api", "test"}, 28)) == 0);
  CHECK(code_of(query_for({"a b", "test"})) == 3);
  CHECK(code_of(query_for({"api.test"})) == 1);
  CHECK(code_of(query_for({}).substr(0, 12) + "\xC0\x0C") == 1);
  CHECK_FALSE(answer_query(answer_query(query_for({"a"}), names).value(), names));
  CHECK_FALSE(answer_query("short", names));
}

TEST_CASE("The table of names is bounded, and never gives two names one address") {
  SyntheticNames names;
  const Host kept = dotted(names.address_of({"kept.test"}));
  const Host dropped = dotted(names.address_of({"dropped.test"}));

  std::size_t confused = 0;
  for (std::size_t count = 0; count < 2 * SyntheticNames::most_names; ++count) {
    const Host name{fmt::format("host{}.test", count)};
    if (names.meaning_of(dotted(names.address_of(name))) != name) ++confused;
    if (count % 1000 == 0) names.address_of({"kept.test"});
  }
  CHECK(confused == 0);
  CHECK(names.meaning_of(kept).value().text == "kept.test");
  CHECK(names.meaning_of(dropped) != Host{"dropped.test"});
}

TEST_CASE("A hello's server name is found, however the hello is cut up") {
  const std::string hello = real_hello("api.test");
  CHECK(name_in(hello) == "api.test");
  CHECK_FALSE(name_in(real_hello(nullptr)));

  std::string records;
  for (const char byte : hello.substr(5)) {
    records += "\x16\3\1" + with_count({&byte, 1}, 2);
  }
  CHECK(name_in(records) == "api.test");

  for (std::size_t size = 0; size < hello.size(); ++size) {
    CHECK_FALSE(parse_client_hello(hello.substr(0, size)).value());
  }
}

TEST_CASE("A hello in which a server could find another name is refused") {
  const std::string first = name_entry("a.test");
  const std::string second = name_entry("b.test");
  CHECK(name_in(hello_with(name_extension(first))) == "a.test");

  CHECK_FALSE(parse_client_hello(hello_with(name_extension(first + second))));
  CHECK_FALSE(parse_client_hello(hello_with(name_extension(first) + name_extension(second))));
  CHECK_FALSE(parse_client_hello(hello_with(name_extension(first) + "\1")));

  const std::string after_alert = "\x15\3\1" + with_count("\1\1", 2) + real_hello("b.test");
  CHECK(may_become_tls(after_alert));
  CHECK_FALSE(parse_client_hello(after_alert));
}

TEST_CASE("An opening is told by its first bytes") {
  CHECK(classify_opening("\x16\3") == Opening::tls);
  for (const char* bytes : {"GET /", "\r\npurge /x", "OPTIONS * HTTP/1.1", "GET http://a HTTP/1"}) {
    CHECK(classify_opening(bytes) == Opening::http);
  }
  for (const char* bytes : {"SSH-2.0-x y\r\n", "EHLO a\r\n", "*1\r\n", "\1", "{\"a\""}) {
    CHECK(classify_opening(bytes) == Opening::other);
  }
  for (const char* bytes : {"", "\x16", "GE", "GET ", "\r\n"}) {
    CHECK(classify_opening(bytes) == Opening::undecided);
  }
}

TEST_CASE("A SOCKS5 request is read once it is whole, and not beyond its end") {
  const auto [address, host] = GENERATE(table<std::string, std::string>({
      {"\3\10api.test", "api.test"},
      {"\1\177\1\2\3", "127.1.2.3"},
      {"\4" + std::string(15, '\0') + "\1", "::1"},
  }));
  const std::string message = std::string{"\5\1\0", 3} + address + "\1\273";

  for (std::size_t size = 0; size < message.size(); ++size) {
    std::string_view part = std::string_view{message}.substr(0, size);
    CHECK_FALSE(socks::parse_order(part).value());
    CHECK(part.size() == size);
  }

  const std::string followed = message + "data";
  std::string_view input = followed;
  const socks::Order order = socks::parse_order(input).value().value();
  CHECK((order.connect && order.host == host && order.port == 443));
  CHECK(input == "data");
}

TEST_CASE("Damaged messages never make a parser throw, or answer with more than it was asked") {
  std::mt19937 random{4};  // NOLINT(cert-msc51-cpp): the same cases each time.
  SyntheticNames names;

  for (const std::string& sound :
       {real_hello("api.test"), query_for({"api", "test"}), std::string{"\5\1\0\3\1a\1\1", 8}}) {
    for (int round = 0; round < 500; ++round) {
      std::string damaged = sound.substr(0, sound.size() - random() % 3);
      damaged[random() % damaged.size()] = static_cast<char>(random());

      std::string_view input = damaged;
      static_cast<void>(parse_client_hello(damaged));
      static_cast<void>(socks::parse_order(input));
      CHECK(answer_query(damaged, names).value_or("").size() <= damaged.size() + 16);
    }
  }
}

}  // namespace tipstaff::http
