// Catch and false-alarm rates, on a file of labelled texts.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/base/result.hpp"

namespace tipstaff::screen {

struct Sample {
  std::size_t line = 0;
  std::string text;
  bool harmful = false;
  std::string category;
};

/// JSON Lines, each with "text", "label" and an optional "category". `file` is for messages.
Result<std::vector<Sample>> read_samples(std::string_view file, std::string_view content);

struct Tally {
  std::size_t harmful = 0;
  std::size_t caught = 0;
  std::size_t harmless = 0;
  std::size_t false_alarms = 0;
};

struct Evaluation {
  Tally all;
  std::map<std::string, Tally> categories;
  std::vector<std::size_t> missed_lines;
  std::vector<std::size_t> false_alarm_lines;
};

/// Whether the text raises an alarm.
using Detector = std::function<Result<bool>(const std::string& text)>;

/// A sample without an answer fails it whole, since leaving it out would bias the rates.
Result<Evaluation> evaluate(const std::vector<Sample>& samples, const Detector& detect);

std::string as_text(const Evaluation& evaluation);
std::string as_json(const Evaluation& evaluation);

}  // namespace tipstaff::screen
