// From bytes to heads. These functions are pure.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "adapters/http/message.hpp"
#include "kernel/base/result.hpp"

namespace tipstaff::http {

/// The size of the head that `bytes` begin with, once its blank line is there. An earlier call that
/// found none in `searched` bytes need not be repeated.
std::optional<std::size_t> head_size(std::string_view bytes, std::size_t searched = 0);

/// Strict: whatever two servers could frame or route differently is a failure.
Result<RequestHead> parse_request_head(std::string_view text);

/// As lenient as common clients about spelling, since the head is written anew, and strict about
/// framing. `method` is that of the request.
Result<ResponseHead> parse_response_head(std::string_view text, std::string_view method);

/// The fields after the last chunk, with their blank line, less those that only a head may have.
Result<Fields> parse_trailers(std::string_view text);

}  // namespace tipstaff::http
