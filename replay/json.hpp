// The JSON that replay prints, put together from pieces that are JSON already.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "kernel/render/json.hpp"
#include "kernel/text/time.hpp"

namespace tipstaff::replay {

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
