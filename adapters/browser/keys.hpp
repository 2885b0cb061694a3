// Keys, as Chromium takes them.
#pragma once

#include <string>
#include <string_view>

#include <boost/json/object.hpp>

#include "kernel/base/result.hpp"

namespace tipstaff::cdp {

/// As in the DOM's keyboard events.
struct Key {
  std::string value;
  std::string code;
  int number = 0;
  /// Alt 1, Control 2, Meta 4, Shift 8.
  int modifiers = 0;
};

/// One character or a key's name, after any modifiers: "Enter", "Control+a".
Result<Key> parse_key(std::string_view chord);

/// The parameters of Input.dispatchKeyEvent.
boost::json::object key_event(const Key& key, bool down);

}  // namespace tipstaff::cdp
