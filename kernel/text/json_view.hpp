// JSON that is passed on rather than consumed. A view keeps each value as it was written, so that
// no number is rounded and no key reordered on the way through.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernel/base/result.hpp"

namespace tipstaff::text {

/// A part of a valid JSON text, which must outlive it. Looking into a value of another kind, or
/// into one that is absent, finds nothing.
class JsonView {
 public:
  using Member = std::pair<std::string, JsonView>;

  JsonView() = default;
  static Result<JsonView> parse(std::string_view json);

  /// False for a value that is absent.
  explicit operator bool() const { return !raw_.empty(); }
  [[nodiscard]] std::string_view raw() const { return raw_; }
  [[nodiscard]] bool is_object() const { return raw_.starts_with('{'); }
  [[nodiscard]] bool is_array() const { return raw_.starts_with('['); }
  [[nodiscard]] bool is_string() const { return raw_.starts_with('"'); }

  /// Decoded. Empty for anything but a string.
  [[nodiscard]] std::string string() const;
  [[nodiscard]] std::vector<JsonView> items() const;
  [[nodiscard]] std::vector<Member> members() const;

  /// The last member with this key.
  JsonView operator[](std::string_view key) const;

  /// This object, or an empty one, with the member set to the JSON text `value`.
  [[nodiscard]] std::string with(std::string_view key, std::string_view value) const;

  /// With a line for each member and item, and two spaces for each level.
  [[nodiscard]] std::string indented(std::size_t depth = 0) const;

 private:
  explicit JsonView(std::string_view raw) : raw_{raw} {}

  /// The values between the brackets, an object's keys among them.
  [[nodiscard]] std::vector<JsonView> parts() const;

  std::string_view raw_;
};

/// Of JSON texts.
std::string json_array(const std::vector<std::string>& items);

}  // namespace tipstaff::text
