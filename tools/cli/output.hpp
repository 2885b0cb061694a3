// The forms that several commands print in.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "schemas/scalars.hpp"

namespace tipstaff::cli {

enum class Style : std::uint8_t {
  bold = 1,
  faint = 2,
  red = 31,
  green = 32,
  yellow = 33,
  cyan = 36
};

/// Plain unless the standard output is a terminal and $NO_COLOR is unset.
std::string styled(Style style, std::string_view text);

/// Each line of `text` behind `margin`, and ending in a newline.
std::string indented(std::string_view text, std::string_view margin);

/// "1 question" or "2 questions".
std::string counted(std::size_t count, std::string_view noun);

/// In whole seconds, and "0s" for a time that has passed.
std::string time_until(Instant when);
std::string time_since(Instant when);

/// The object with more members at its start, whose values are JSON already.
std::string json_with(std::initializer_list<std::pair<std::string_view, std::string>> members,
                      std::string_view object = "{}");

/// An array of strings, on one line.
std::string json_strings(const std::vector<std::string>& texts);

/// An array with one element to a line.
void print_json_array(const std::vector<std::string>& elements);
void print_paragraphs(const std::vector<std::string>& paragraphs, std::string_view none);

/// Prints the items as a JSON array, or as texts that end in a newline, or says that there is none.
template <class Item, class AsJson, class AsText>
void print_list(const std::vector<Item>& items, bool json, AsJson as_json, AsText as_text,
                std::string_view none) {
  std::vector<std::string> entries;
  entries.reserve(items.size());
  for (const Item& item : items) {
    entries.push_back(json ? as_json(item) : as_text(item));
  }
  json ? print_json_array(entries) : print_paragraphs(entries, none);
}

}  // namespace tipstaff::cli
