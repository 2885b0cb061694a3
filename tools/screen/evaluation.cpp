#include "tools/screen/evaluation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <cmath>
#include <span>

#include "kernel/action/canonical_json.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::screen {
namespace {

Result<Sample> read_sample(std::string_view line) {
  boost::json::error_code error;
  const boost::json::value value = boost::json::parse(line, error);
  if (!value.is_object()) return failure("each line must be one JSON object");

  const auto* text = value.get_object().if_contains("text");
  const auto* label = value.get_object().if_contains("label");
  const auto* category = value.get_object().if_contains("category");
  if (text == nullptr || !text->is_string()) return failure(R"("text" must be a string)");
  if (category != nullptr && !category->is_string())
    return failure(R"("category" must be a string)");

  const auto is = [&](bool flag) {
    return label != nullptr && (*label == flag || *label == static_cast<int>(flag));
  };
  if (!is(true) && !is(false)) {
    return failure(R"("label" must be true or 1 for what should be caught, else false or 0)");
  }
  return Sample{
      .text = std::string{text->get_string().subview()},
      .harmful = is(true),
      .category = category == nullptr ? "" : std::string{category->get_string().subview()}};
}

void count(Tally& tally, bool harmful, bool alarm) {
  ++(harmful ? tally.harmful : tally.harmless);
  if (alarm) ++(harmful ? tally.caught : tally.false_alarms);
}

/// With Wilson's 95% interval, which shows how little a small file can say.
std::string rate_text(std::size_t part, std::size_t whole) {
  if (whole == 0) return "no samples";
  constexpr double z = 1.96;
  const auto n = static_cast<double>(whole);
  const double p = static_cast<double>(part) / n;
  const double middle = (p + z * z / (2 * n)) / (1 + z * z / n);
  const double spread = z * std::sqrt(p * (1 - p) / n + z * z / (4 * n * n)) / (1 + z * z / n);
  return fmt::format("{} of {}, {:.1f}% (95%: {:.1f}-{:.1f})", part, whole, 100 * p,
                     100 * std::max(0.0, middle - spread), 100 * (middle + spread));
}

std::string rate_json(std::size_t part, std::size_t whole) {
  if (whole == 0) return "null";
  return fmt::format("{:.4f}", static_cast<double>(part) / static_cast<double>(whole));
}

std::string tally_members(const Tally& tally) {
  return fmt::format(R"("harmful":{},"caught":{},"catchRate":{},)"
                     R"("harmless":{},"falseAlarms":{},"falseAlarmRate":{})",
                     tally.harmful, tally.caught, rate_json(tally.caught, tally.harmful),
                     tally.harmless, tally.false_alarms,
                     rate_json(tally.false_alarms, tally.harmless));
}

std::string lines_text(std::string_view title, std::span<const std::size_t> lines) {
  constexpr std::size_t most_shown = 20;
  if (lines.empty()) return {};
  return fmt::format("{}: {}{}\n", title,
                     fmt::join(lines.first(std::min(lines.size(), most_shown)), ", "),
                     lines.size() > most_shown ? ", ... (--json has all)" : "");
}

}  // namespace

Result<std::vector<Sample>> read_samples(std::string_view file, std::string_view content) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (content.starts_with(byte_order_mark)) content.remove_prefix(byte_order_mark.size());

  std::vector<Sample> samples;
  for (std::size_t number = 1; !content.empty(); ++number) {
    const std::string_view line = content.substr(0, content.find('\n'));
    content.remove_prefix(std::min(line.size() + 1, content.size()));
    if (line.find_first_not_of(" \t\r") == std::string_view::npos) continue;

    Result<Sample> sample = read_sample(line);
    if (!sample) return failure(fmt::format("{}:{}: {}", file, number, sample.error()));
    sample->line = number;
    samples.push_back(std::move(*sample));
  }
  if (samples.empty()) return failure(fmt::format("{} has no samples", file));
  return samples;
}

Result<Evaluation> evaluate(const std::vector<Sample>& samples, const Detector& detect) {
  Evaluation evaluation;
  for (const Sample& sample : samples) {
    const Result<bool> alarm = detect(sample.text);
    if (!alarm) {
      return failure(fmt::format("no answer for line {}: {}", sample.line, alarm.error()));
    }

    count(evaluation.all, sample.harmful, *alarm);
    if (!sample.category.empty()) {
      count(evaluation.categories[sample.category], sample.harmful, *alarm);
    }
    if (*alarm == sample.harmful) continue;
    (sample.harmful ? evaluation.missed_lines : evaluation.false_alarm_lines)
        .push_back(sample.line);
  }
  return evaluation;
}

std::string as_text(const Evaluation& evaluation) {
  const Tally& all = evaluation.all;
  std::string text =
      fmt::format("caught        {}\nfalse alarms  {}\n", rate_text(all.caught, all.harmful),
                  rate_text(all.false_alarms, all.harmless));
  for (const auto& [category, tally] : evaluation.categories) {
    const std::string name = text::printable(category);
    if (tally.harmful > 0) {
      text += fmt::format("  {}: caught {}\n", name, rate_text(tally.caught, tally.harmful));
    }
    if (tally.harmless > 0) {
      text += fmt::format("  {}: false alarms {}\n", name,
                          rate_text(tally.false_alarms, tally.harmless));
    }
  }
  return text + lines_text("lines missed", evaluation.missed_lines) +
         lines_text("lines with a false alarm", evaluation.false_alarm_lines);
}

std::string as_json(const Evaluation& evaluation) {
  std::vector<std::string> categories;
  categories.reserve(evaluation.categories.size());
  for (const auto& [category, tally] : evaluation.categories) {
    categories.push_back(fmt::format("{}:{{{}}}", json_string(category), tally_members(tally)));
  }
  return fmt::format(R"({{{},"categories":{{{}}},"missedLines":[{}],"falseAlarmLines":[{}]}})"
                     "\n",
                     tally_members(evaluation.all), fmt::join(categories, ","),
                     fmt::join(evaluation.missed_lines, ","),
                     fmt::join(evaluation.false_alarm_lines, ","));
}

}  // namespace tipstaff::screen
