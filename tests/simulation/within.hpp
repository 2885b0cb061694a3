#pragma once

#include <type_traits>
#include <variant>

namespace tipstaff::simulation {

/// The `Wanted` that nested variants hold, or null.
template <class Wanted, class Value>
const Wanted* within(const Value& value) {
  if constexpr (std::is_same_v<Wanted, Value>) {
    return &value;
  } else if constexpr (requires { value.valueless_by_exception(); } &&
                       std::is_constructible_v<Value, Wanted>) {
    return std::visit([](const auto& held) { return within<Wanted>(held); }, value);
  } else {
    return nullptr;
  }
}

}  // namespace tipstaff::simulation
