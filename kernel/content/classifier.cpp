#include "kernel/content/classifier.hpp"

#include <algorithm>
#include <boost/json/parse.hpp>
#include <cmath>

#include "kernel/action/canonical_json.hpp"
#include "kernel/net/request.hpp"
#include "kernel/text/time.hpp"
#include "kernel/text/utf8.hpp"

namespace tipstaff::content {
namespace {

/// The protocol counts characters, of which there are never more than bytes.
constexpr std::size_t longest_classified = 20'000;
constexpr std::size_t classified_overlap = 1000;

/// The start of the character that holds the byte at `at`.
std::size_t character_start(std::string_view text, std::size_t at) {
  constexpr std::size_t most_continuations = 3;
  const std::size_t earliest = at - most_continuations;
  while (at > earliest && (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U) {
    --at;
  }
  return at;
}

}  // namespace

ScreenSettings read_screen_settings(text::Table& table) {
  enum class Treatment : std::uint8_t { label, block };
  const auto parse_url = [](std::string_view url) { return net::parse_url("POST", url); };

  table.require("url", R"("http://127.0.0.1:8600/screen")");
  ScreenSettings settings{.url = table.value("url", parse_url).value_or(Request{})};
  if (table.value("action", text::one_of<Treatment>({"label", "block"})) == Treatment::block) {
    settings.when_injection = ScanResult::block;
  }

  // By default, what could not be checked fares no better than an injection.
  settings.when_down =
      table.value("when_down", text::one_of<ScanResult>({"pass", "label", "block"}))
          .value_or(settings.when_injection);
  settings.timeout = table.value("timeout", text::parse_duration).value_or(settings.timeout);
  return settings;
}

std::vector<std::string_view> pieces_to_classify(std::string_view text) {
  std::vector<std::string_view> pieces;
  while (text.size() > longest_classified) {
    pieces.push_back(text.substr(0, character_start(text, longest_classified)));
    text.remove_prefix(character_start(text, longest_classified - classified_overlap));
  }
  if (!text.empty()) pieces.push_back(text);
  return pieces;
}

std::string classifier_question(std::string_view piece) {
  std::string valid;
  while (!piece.empty()) {
    const auto character = text::first_character(piece);
    valid += character ? piece.substr(0, character->size) : "?";
    piece.remove_prefix(character ? character->size : 1);
  }
  return R"({"text":)" + json_string(valid) + "}";
}

Result<Classification> read_classifier_answer(std::string_view body) {
  boost::json::error_code error;
  const boost::json::value answer = boost::json::parse(body, error);
  const boost::json::object* members = answer.if_object();
  const auto* injection = members == nullptr ? nullptr : members->if_contains("injection");
  if (injection == nullptr || !injection->is_bool()) {
    return failure(R"(its answer is not JSON with "injection" as true or false)");
  }

  Classification classification{.injection = injection->get_bool()};
  if (const auto* score = members->if_contains("score"); score != nullptr && score->is_number()) {
    const double share = std::clamp(score->to_number<double>(), 0.0, 1.0);
    classification.permille = static_cast<std::uint16_t>(std::lround(share * 1000));
  }
  return classification;
}

}  // namespace tipstaff::content
