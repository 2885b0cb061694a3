#include "adapters/browser/keys.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::cdp {
namespace {

using NamedNumber = std::pair<std::string_view, int>;

constexpr int control_modifier = 2;
constexpr int alt_modifier = 1;
constexpr int shift_modifier = 8;

constexpr auto modifier_names =
    std::to_array<NamedNumber>({{"Alt+", 1}, {"Control+", 2}, {"Meta+", 4}, {"Shift+", 8}});

constexpr auto key_names = std::to_array<NamedNumber>({{"Backspace", 8},
                                                       {"Tab", 9},
                                                       {"Enter", 13},
                                                       {"Escape", 27},
                                                       {"Space", 32},
                                                       {"PageUp", 33},
                                                       {"PageDown", 34},
                                                       {"End", 35},
                                                       {"Home", 36},
                                                       {"ArrowLeft", 37},
                                                       {"ArrowUp", 38},
                                                       {"ArrowRight", 39},
                                                       {"ArrowDown", 40},
                                                       {"Delete", 46}});

bool is_one_character(std::string_view value) {
  return std::ranges::count_if(value, [](char byte) { return (byte & 0xC0) != 0x80; }) == 1;
}

}  // namespace

Result<Key> parse_key(std::string_view chord) {
  Key key;
  for (bool more = true; more;) {
    const auto* modifier = std::ranges::find_if(
        modifier_names, [&](const NamedNumber& named) { return chord.starts_with(named.first); });
    more = modifier != modifier_names.end();
    if (more) key.modifiers |= modifier->second;
    if (more) chord.remove_prefix(modifier->first.size());
  }

  key.value = chord == "Space" ? " " : chord;
  const auto* named = std::ranges::find(key_names, chord, &NamedNumber::first);
  if (named != key_names.end()) {
    key.code = chord;
    key.number = named->second;
  } else if (!is_one_character(chord)) {
    return failure(
        fmt::format("{} is not a key: give one character, or a name such as Enter, Tab, "
                    "Escape or ArrowDown, after any of Alt+ Control+ Meta+ Shift+",
                    text::quote(chord)));
  } else if (text::is_alphanumeric(chord.front())) {
    const std::string capital = text::upper_case(chord);
    key.code = (text::is_digit(chord.front()) ? "Digit" : "Key") + capital;
    key.number = static_cast<unsigned char>(capital.front());
  }
  return key;
}

boost::json::object key_event(const Key& key, bool down) {
  boost::json::object event{{"type", down ? "rawKeyDown" : "keyUp"},
                            {"key", key.value},
                            {"code", key.code},
                            {"windowsVirtualKeyCode", key.number},
                            {"modifiers", key.modifiers}};

  // Some systems report AltGr as Control with Alt.
  const int held = key.modifiers & ~shift_modifier;
  const bool writes = held == 0 || held == (control_modifier | alt_modifier);
  if (down && writes && (is_one_character(key.value) || key.value == "Enter")) {
    event["type"] = "keyDown";
    event["text"] = key.value == "Enter" ? "\r" : key.value;
  }
  return event;
}

}  // namespace tipstaff::cdp
