#include "adapters/http/opening.hpp"

#include <algorithm>

#include "adapters/http/wire_reader.hpp"
#include "kernel/net/request.hpp"

namespace tipstaff::http {
namespace {

// RFC 8446, sections 5.1 and 4, and RFC 6066, section 3.
constexpr char first_record_type = 20;
constexpr char last_record_type = 24;
constexpr std::uint32_t handshake_record = 22;
constexpr char tls_major_version = 3;
constexpr std::uint32_t client_hello_message = 1;
constexpr std::size_t version_and_random = 2 + 32;
constexpr std::uint32_t server_name_extension = 0;
constexpr std::uint32_t host_name_type = 0;

Opening classify_request_line(std::string_view bytes) {
  const std::size_t line_end = bytes.find('\n');
  const std::string_view line = bytes.substr(0, line_end);
  const std::size_t space = line.find(' ');
  if (!net::is_method(line.substr(0, space))) return Opening::other;

  if (line.find(" HTTP/") != std::string_view::npos) return Opening::http;
  if (line_end != std::string_view::npos) return Opening::other;

  const std::string_view target = space == std::string_view::npos ? "" : line.substr(space + 1);
  return target.starts_with('/') ? Opening::http : Opening::undecided;
}

Result<std::string> read_server_name(std::string_view extension) {
  WireReader outer{extension};
  WireReader list{outer.counted(2)};
  const std::uint32_t type = list.number(1);
  const std::string_view name = list.counted(2);

  if (type != host_name_type || name.empty() || !list.rest().empty() || !outer.rest().empty()) {
    return failure("its server name is not one host name");
  }
  return std::string{name};
}

Result<ClientHello> read_hello(std::string_view body) {
  WireReader hello{body};
  hello.bytes(version_and_random);
  hello.counted(1);  // The session.
  hello.counted(2);  // The ciphers.
  hello.counted(1);  // The compression methods.
  WireReader extensions{hello.rest().empty() ? "" : hello.counted(2)};

  ClientHello found;
  while (!extensions.rest().empty()) {
    const std::uint32_t type = extensions.number(2);
    const std::string_view content = extensions.counted(2);
    if (type != server_name_extension) continue;
    if (found.server_name) return failure("it has two server names");

    Result<std::string> name = read_server_name(content);
    if (!name) return failure(name.error());
    found.server_name = std::move(*name);
  }

  if (hello.ran_out() || extensions.ran_out() || !hello.rest().empty()) {
    return failure("its lengths do not add up");
  }
  return found;
}

}  // namespace

bool may_become_tls(std::string_view bytes) {
  // Any record counts, so that one put before the hello cannot hide it.
  if (!bytes.empty() && (bytes[0] < first_record_type || bytes[0] > last_record_type)) return false;
  return bytes.size() < 2 || bytes[1] == tls_major_version;
}

Opening classify_opening(std::string_view bytes) {
  if (may_become_tls(bytes)) return bytes.size() < 2 ? Opening::undecided : Opening::tls;

  // Servers skip blank lines before a request.
  bytes.remove_prefix(std::min(bytes.find_first_not_of("\r\n"), bytes.size()));
  return bytes.empty() ? Opening::undecided : classify_request_line(bytes);
}

Result<std::optional<ClientHello>> parse_client_hello(std::string_view bytes) {
  WireReader records{bytes};
  std::string handshake;

  for (;;) {
    const std::uint32_t record_type = records.number(1);
    records.bytes(2);  // A version that means nothing.
    const std::string_view fragment = records.counted(2);
    if (records.ran_out()) return std::nullopt;
    if (record_type != handshake_record || fragment.empty()) return failure("it is not a hello");

    handshake += fragment;
    WireReader message{handshake};
    if (message.number(1) != client_hello_message) return failure("it is not a hello");

    const std::string_view body = message.counted(3);
    if (!message.ran_out()) return read_hello(body);
  }
}

}  // namespace tipstaff::http
