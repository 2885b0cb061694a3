// The input is a way to cut, then a tunnel's first bytes. OpenSSL plays the origin.
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <memory>

#include "adapters/http/opening.hpp"
#include "adapters/http/wire_reader.hpp"
#include "tests/fuzz/targets.hpp"

namespace tipstaff::fuzz {
namespace {

constexpr std::string_view handshake_record_start = "\x16\x03\x01";

/// Empty while the parser wants more.
std::string hello_outcome(std::string_view bytes) {
  const auto hello = http::parse_client_hello(bytes);
  if (!hello) return "refused";
  if (!*hello) return {};
  return (*hello)->server_name ? "named " + *(*hello)->server_name : "unnamed";
}

int note_server_name(SSL* connection, int* /*alert*/, void* /*argument*/) {
  constexpr std::size_t before_name = 2 + 1 + 2;
  auto& outcome = *static_cast<std::string*>(SSL_get_app_data(connection));

  const unsigned char* bytes = nullptr;
  std::size_t size = 0;
  outcome = "unnamed";
  if (SSL_client_hello_get0_ext(connection, TLSEXT_TYPE_server_name, &bytes, &size) == 1) {
    const std::string_view extension{reinterpret_cast<const char*>(bytes), size};
    outcome = "named " + std::string{extension.substr(std::min(size, before_name))};
  }
  return SSL_CLIENT_HELLO_ERROR;
}

/// Empty when it finds no hello.
std::string openssl_outcome(std::string_view bytes) {
  static const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context{
      SSL_CTX_new(TLS_server_method()), SSL_CTX_free};
  SSL_CTX_set_client_hello_cb(context.get(), note_server_name, nullptr);

  std::string outcome;
  const std::unique_ptr<SSL, decltype(&SSL_free)> server{SSL_new(context.get()), SSL_free};
  SSL_set_app_data(server.get(), &outcome);
  SSL_set_bio(server.get(), BIO_new_mem_buf(bytes.data(), static_cast<int>(bytes.size())),
              BIO_new(BIO_s_null()));
  SSL_accept(server.get());
  ERR_clear_error();
  return outcome;
}

/// The first record's content, spread over many records.
std::string in_small_records(std::string_view bytes, std::uint8_t way) {
  http::WireReader first{bytes};
  first.bytes(handshake_record_start.size());

  std::string records;
  for (const std::string_view piece : cut(first.counted(2), way)) {
    records += handshake_record_start;
    http::write_number(records, static_cast<std::uint32_t>(piece.size()), 2);
    records += piece;
  }
  return records.append(first.rest());
}

}  // namespace

void sni(std::string_view input) {
  Choices choices{input};
  const std::uint8_t way = choices.byte();
  const std::string_view bytes = choices.rest();
  const std::string outcome = hello_outcome(bytes);
  const http::Opening opening = http::classify_opening(bytes);

  std::size_t arrived = 0;
  for (const std::string_view piece : cut(bytes, way)) {
    const std::string_view start = bytes.substr(0, arrived += piece.size());
    const std::string early = hello_outcome(start);
    require(early.empty() || early == outcome, "later bytes do not change a result");
    require(opening != http::Opening::tls || http::may_become_tls(start),
            "the start of TLS is never taken for something else");
  }
  if (outcome.empty() || outcome == "refused") return;

  require(hello_outcome(in_small_records(bytes, way)) == outcome,
          "a hello means the same however it is spread over records");
  const std::string origins = openssl_outcome(bytes);
  require(origins.empty() || origins == outcome, "the origin finds the name that was judged");
}

}  // namespace tipstaff::fuzz
