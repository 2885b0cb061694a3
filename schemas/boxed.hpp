#pragma once

#include <memory>
#include <utility>

namespace tipstaff {

/// An optional value that takes only a pointer's room while it is absent. Copies are deep.
template <class Value>
class Boxed {
 public:
  Boxed() = default;
  Boxed(Value value) : value_{std::make_unique<Value>(std::move(value))} {}
  Boxed(const Boxed& other) : value_{other ? std::make_unique<Value>(*other) : nullptr} {}
  Boxed(Boxed&&) noexcept = default;
  Boxed& operator=(Boxed other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  ~Boxed() = default;

  explicit operator bool() const { return value_ != nullptr; }
  const Value& operator*() const { return *value_; }
  const Value* operator->() const { return value_.get(); }
  Value* operator->() { return value_.get(); }

  bool operator==(const Boxed& other) const {
    return *this && other ? **this == *other : !*this && !other;
  }

 private:
  std::unique_ptr<Value> value_;
};

}  // namespace tipstaff
