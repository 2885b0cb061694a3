#include "kernel/import/reading.hpp"

#include <fmt/core.h>

#include "kernel/policy/policy.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::importing {
namespace {

using boost::json::kind;

bool says_nothing(const boost::json::value& value) {
  if (value.is_array()) return value.get_array().empty();
  if (value.is_object()) return value.get_object().empty();
  return value.is_null() || (value.is_bool() && !value.get_bool());
}

}  // namespace

void Report::add(Effect effect, std::string_view where, std::string_view text) {
  differences.push_back({effect, text::printable(where, 100), text::printable(text)});
}

void Report::refuse(std::string_view where, std::string_view cause) {
  if (!mistake) mistake = text::printable(fmt::format("{} {}", where, cause));
}

std::string Object::where(std::string_view key) const {
  return where_.empty() ? std::string{key} : fmt::format("{}.{}", where_, key);
}

std::optional<std::string> Object::text(std::string_view key) {
  const auto* value = find(key, kind::string, "a string");
  if (value == nullptr) return std::nullopt;
  return std::string{value->get_string()};
}

bool Object::flag(std::string_view key) {
  const auto* value = find(key, kind::bool_, "true or false");
  return value != nullptr && value->get_bool();
}

std::vector<Item> Object::list(std::string_view key) {
  std::vector<Item> items;
  const auto* value = find(key, kind::array, "a list");
  if (value == nullptr) return items;

  for (const boost::json::value& one : value->get_array()) {
    Item& item = items.emplace_back(Item{fmt::format("{}[{}]", where(key), items.size())});
    if (one.is_string()) {
      item.text = one.get_string().subview();
    } else if (one.is_int64()) {
      item.text = std::to_string(one.get_int64());
    } else {
      report_->refuse(item.where, "must be a string or a whole number");
    }
  }
  return items;
}

Object Object::object(std::string_view key) {
  static const boost::json::object none;
  const auto* value = find(key, kind::object, "an object");
  return {*report_, value == nullptr ? none : value->get_object(), where(key)};
}

std::vector<Object> Object::objects(std::string_view key) {
  std::vector<Object> all;
  const auto* value = find(key, kind::array, "a list");
  if (value == nullptr) return all;

  for (const boost::json::value& one : value->get_array()) {
    std::string place = fmt::format("{}[{}]", where(key), all.size());
    if (!one.is_object()) {
      report_->refuse(place, "must be an object");
      break;
    }
    all.emplace_back(*report_, one.get_object(), std::move(place));
  }
  return all;
}

void Object::leave_out(std::string_view key, Effect effect, std::string_view text) {
  known_.emplace(key);
  const auto* value = members_->if_contains(key);
  if (value != nullptr && !says_nothing(*value)) report_->add(effect, where(key), text);
}

void Object::leave_out_unknown(Effect effect, std::string_view text) {
  for (const auto& member : *members_) {
    const std::string_view key = member.key();
    const bool is_comment = key.starts_with('_') || key.starts_with("//") || key == "$schema";
    if (!is_comment && !known_.contains(key)) report_->add(effect, where(key), text);
  }
}

const boost::json::value* Object::find(std::string_view key, boost::json::kind kind,
                                       std::string_view wanted) {
  known_.emplace(key);
  const auto* value = members_->if_contains(key);
  if (value == nullptr || value->kind() == kind) return value;

  report_->refuse(where(key), fmt::format("must be {}", wanted));
  return nullptr;
}

std::optional<std::string> objection_to(const std::string& toml) {
  const auto compiled = policy::compile({.path = "it", .text = toml});
  if (compiled) return std::nullopt;

  // The first problem, without its place in a text that nobody will see.
  const std::string line = compiled.error().substr(0, compiled.error().find('\n'));
  return line.substr(line.find(' ') + 1);
}

}  // namespace tipstaff::importing
