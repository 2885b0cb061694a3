// The result of parsing or checking something that came from outside.
#pragma once

#include <tl/expected.hpp>

#include <string>
#include <utility>

namespace tipstaff {

/// A value, or a sentence that tells a user why there is none. Exceptions are for faults.
template <class Value>
using Result = tl::expected<Value, std::string>;

inline tl::unexpected<std::string> failure(std::string cause) {
  return tl::unexpected<std::string>{std::move(cause)};
}

}  // namespace tipstaff
