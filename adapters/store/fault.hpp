#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "kernel/base/result.hpp"

namespace tipstaff::store {

/// The disk refused, or what it holds makes no sense. The message is a sentence for a user.
class Fault : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t { unavailable, damaged };

  Fault(Kind kind, const std::string& message) : std::runtime_error{message}, kind_{kind} {}

  /// Whether the stored bytes are at fault, rather than the access to them.
  [[nodiscard]] bool damaged() const { return kind_ == Kind::damaged; }

 private:
  Kind kind_;
};

/// The value of a result, whose failure is a fault.
template <class Value>
Value must(Result<Value> result, Fault::Kind kind = Fault::Kind::unavailable) {
  if (!result) throw Fault{kind, result.error()};
  if constexpr (!std::is_void_v<Value>) return std::move(*result);
}

}  // namespace tipstaff::store
