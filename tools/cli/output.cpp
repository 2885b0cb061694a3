#include "tools/cli/output.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>

#include "kernel/render/json.hpp"
#include "kernel/text/time.hpp"

namespace tipstaff::cli {
namespace {

std::string whole_seconds(std::chrono::system_clock::duration span) {
  const auto seconds = std::chrono::round<std::chrono::seconds>(span);
  return seconds.count() > 0 ? text::format_duration(seconds) : "0s";
}

}  // namespace

std::string styled(Style style, std::string_view text) {
  static const bool colour = ::isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr;
  if (!colour) return std::string{text};
  return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(style), text);
}

std::string indented(std::string_view text, std::string_view margin) {
  std::string lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    lines.append(line.empty() ? "" : margin).append(line).append("\n");
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return lines;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string time_until(Instant when) {
  return whole_seconds(when - std::chrono::system_clock::now());
}

std::string time_since(Instant when) {
  return whole_seconds(std::chrono::system_clock::now() - when);
}

std::string json_with(std::initializer_list<std::pair<std::string_view, std::string>> members,
                      std::string_view object) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : members) {
    parts.push_back(fmt::format(R"("{}":{})", name, value));
  }
  if (object != "{}") parts.emplace_back(object.substr(1, object.size() - 2));
  return fmt::format("{{{}}}", fmt::join(parts, ","));
}

std::string json_strings(const std::vector<std::string>& texts) {
  std::string json = "[";
  for (const std::string& text : texts) {
    json.append(json.size() > 1 ? "," : "").append(render::json_string(text));
  }
  return json + "]";
}

void print_json_array(const std::vector<std::string>& elements) {
  fmt::print("[{}]\n", fmt::join(elements, ",\n "));
}

void print_paragraphs(const std::vector<std::string>& paragraphs, std::string_view none) {
  fmt::print("{}", fmt::join(paragraphs, "\n"));
  if (paragraphs.empty()) fmt::print("{}\n", none);
}

}  // namespace tipstaff::cli
