// What a client's first bytes in a tunnel say. These functions are pure.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "kernel/base/result.hpp"

namespace tipstaff::http {

enum class Opening : std::uint8_t { undecided, tls, http, other };

Opening classify_opening(std::string_view bytes);

/// Whether they are the start of TLS, or too few to say that they are not.
bool may_become_tls(std::string_view bytes);

struct ClientHello {
  std::optional<std::string> server_name;
};

/// Empty while more bytes are needed. The hello may span records. It fails on anything in which a
/// server might find another name than this does.
Result<std::optional<ClientHello>> parse_client_hello(std::string_view bytes);

}  // namespace tipstaff::http
