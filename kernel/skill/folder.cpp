#include "kernel/skill/folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "kernel/base/sha256.hpp"
#include "kernel/text/ascii.hpp"

namespace tipstaff::skill {

bool is_main_file(std::string_view path) {
  return text::lower_case(path) == "skill.md";
}

Digest content_hash(std::span<const File> files) {
  std::vector<std::string> entries;
  entries.reserve(files.size());
  for (const File& file : files) {
    entries.push_back(fmt::format("{} {} {}", hex(sha256(file.path)), file.link ? "link" : "file",
                                  hex(sha256(file.content))));
  }
  std::ranges::sort(entries);
  return sha256(fmt::format("{}", fmt::join(entries, "\n")));
}

std::string_view take_line(std::string_view& text) {
  const auto end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
  const std::string_view line{text.begin(), end};
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return line;
}

}  // namespace tipstaff::skill
