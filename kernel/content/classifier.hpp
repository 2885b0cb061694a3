// The injection screen: an outside classifier that takes {text} and gives {injection, score}.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/base/result.hpp"
#include "kernel/text/toml.hpp"
#include "schemas/terms.values.hpp"

namespace tipstaff::content {

/// The [injection_screen] table of the daemon's settings.
struct ScreenSettings {
  Request url;
  ScanResult when_injection = ScanResult::flag;
  ScanResult when_down = ScanResult::flag;
  /// For a whole text.
  Duration timeout = std::chrono::seconds{10};
};

ScreenSettings read_screen_settings(text::Table& table);

/// The text in pieces that a classifier takes. They overlap, so that no sentence is only seen cut.
std::vector<std::string_view> pieces_to_classify(std::string_view text);

/// A request's body. What is not UTF-8 in the piece becomes "?".
std::string classifier_question(std::string_view piece);

struct Classification {
  bool injection = false;
  std::uint16_t permille = 0;
};

Result<Classification> read_classifier_answer(std::string_view body);

}  // namespace tipstaff::content
