// The JSON that replay prints, put together from pieces that are JSON already.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "kernel/render/json.hpp"
#include "kernel/text/time.hpp"
#include "schemas/log.values.hpp"

namespace tipstaff::replay {

/// As in a record.
std::string to_json(const Action& action);
std::string to_json(const Verdict& verdict);
std::string to_json(const Taint& taint);
std::string to_json(const Question& question);
std::string to_json(const Grant& grant);
std::string to_json(const gate::Session& session);
std::string to_json(const gate::Finish& finish);
std::string to_json(const exec::State& exec);

template <class Value>
std::string to_json(const std::optional<Value>& value) {
  return value ? to_json(*value) : "null";
}

class JsonObject {
 public:
  JsonObject& json(std::string_view name, std::string_view value) {
    if (!members_.empty()) members_ += ',';
    members_ += render::json_string(name);
    members_ += ':';
    members_ += value;
    return *this;
  }

  JsonObject& text(std::string_view name, std::string_view value) {
    return json(name, render::json_string(value));
  }

  JsonObject& number(std::string_view name, std::uint64_t value) {
    return json(name, std::to_string(value));
  }

  JsonObject& flag(std::string_view name, bool value) {
    return json(name, value ? "true" : "false");
  }

  JsonObject& time(std::string_view name, Instant value) {
    return value == Instant{} ? json(name, "null") : text(name, text::format_instant(value));
  }

  /// Takes in the members of another object, which must have some.
  JsonObject& merge(std::string_view object) {
    if (!members_.empty()) members_ += ',';
    members_ += object.substr(1, object.size() - 2);
    return *this;
  }

  [[nodiscard]] std::string str() const { return "{" + members_ + "}"; }

 private:
  std::string members_;
};

template <class Range, class ToJson>
std::string json_array(const Range& elements, const ToJson& to_json) {
  std::string array = "[";
  for (const auto& element : elements) {
    if (array.size() > 1) array += ',';
    array += to_json(element);
  }
  return array + "]";
}

}  // namespace tipstaff::replay
