#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/value.hpp>

#include "kernel/base/limits.hpp"
#include "kernel/base/result.hpp"
#include "schemas/scalars.hpp"

namespace tipstaff::prax {

/// A request's JSON object. Asking for a field makes it known. A getter gives nothing for a field
/// that is absent, null or wrong, so a route reads all of its fields and then asks for `mistake`.
class Body {
 public:
  /// An empty text is an empty object. Duplicate keys are refused.
  static Result<Body> parse(std::string_view text, const Limits& limits);

  std::optional<std::string> text(std::string_view name);
  std::optional<bool> flag(std::string_view name);
  std::optional<std::size_t> count(std::string_view name);
  std::vector<std::string> texts(std::string_view name);
  std::map<std::string, std::string> named_texts(std::string_view name);

  /// A number of seconds, up to a year.
  std::optional<Duration> seconds(std::string_view name);

  /// An object as canonical JSON, in which a large integer has all of its digits.
  std::optional<std::string> object(std::string_view name);

  /// Any value, in the same form.
  std::optional<std::string> any(std::string_view name);

  std::string required_text(std::string_view name);
  void require(std::string_view name);
  void refuse(std::string_view name, std::string_view cause);

  /// The first field that was missing or wrong.
  [[nodiscard]] const std::optional<std::string>& mistake() const { return mistake_; }

  /// The same, but first a field that nobody asked for.
  [[nodiscard]] std::optional<std::string> strict_mistake() const;

  /// The fields that nobody asked for, as an object in canonical JSON.
  [[nodiscard]] std::string rest() const;

 private:
  struct Field {
    std::string canonical;
    boost::json::value value;
  };

  const Field* find(std::string_view name, bool (*fits)(const boost::json::value&),
                    std::string_view wanted);
  [[nodiscard]] bool is_known(std::string_view name) const;

  std::map<std::string, Field, std::less<>> fields_;
  std::vector<std::string> known_;
  std::optional<std::string> mistake_;
};

}  // namespace tipstaff::prax
