// What a call on a capability gives.
#pragma once

#include <functional>
#include <string>
#include <utility>

#include "kernel/base/result.hpp"
#include "schemas/terms.values.hpp"

namespace tipstaff {

/// A value, or why the call did nothing.
template <class Value>
using Answer = tl::expected<Value, Refusal>;

/// Takes the answer, exactly once. It may be called before the call that was given it returns.
template <class Value>
using Then = std::function<void(Answer<Value>)>;

inline tl::unexpected<Refusal> refused(RefusalCode code, std::string message) {
  return tl::unexpected<Refusal>{Refusal{.code = code, .message = std::move(message)}};
}

inline tl::unexpected<Refusal> refused(Refusal refusal) {
  return tl::unexpected<Refusal>{std::move(refusal)};
}

inline std::string message_of(const Refusal& refusal) {
  return refusal.message;
}

inline tl::unexpected<std::string> failure(const Refusal& refusal) {
  return failure(refusal.message);
}

}  // namespace tipstaff
