#include <fnmatch.h>
#include <re2/re2.h>

#include <algorithm>

#include "adapters/sandbox/files/tools.hpp"

namespace tipstaff::sandbox {
namespace {

constexpr std::size_t most_matches = 5000;
constexpr std::size_t longest_matched_line = 2000;
constexpr std::size_t most_searched = 1024 * mebibyte;

/// As in git, a NUL this early makes a file binary.
constexpr std::size_t binary_probe = 8000;

/// It does not cut through a character.
std::string_view line_start(std::string_view line) {
  if (line.size() <= longest_matched_line) return line;
  std::size_t size = longest_matched_line;
  while (size > 0 && (static_cast<unsigned char>(line[size]) & 0xC0U) == 0x80U) {
    --size;
  }
  return line.substr(0, size);
}

bool is_included(const std::string& include, const std::string& path) {
  const bool by_path = include.find('/') != std::string::npos;
  const std::string subject = by_path ? path : Path{path}.filename().native();
  return include.empty() || ::fnmatch(include.c_str(), subject.c_str(), 0) == 0;
}

/// False when a match did not fit.
bool search_lines(const RE2& pattern, const std::string& path, std::string_view rest,
                  std::size_t limit, std::vector<files::Match>& matches) {
  if (rest.substr(0, binary_probe).find('\0') != std::string_view::npos) return true;

  for (std::uint64_t number = 1; !rest.empty(); ++number) {
    std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (!RE2::PartialMatch({line.data(), line.size()}, pattern)) continue;
    if (matches.size() == limit) return false;
    matches.push_back({path, number, std::string{line_start(line)}});
  }
  return true;
}

}  // namespace

Answer<files::Outcome> use_tool(ToolRoot& root, const files::Grep& request) {
  RE2::Options options{RE2::Quiet};
  options.set_literal(request.literal);
  options.set_case_sensitive(!request.ignore_case);
  const RE2 pattern{request.pattern, options};
  if (!pattern.ok()) return refused(RefusalCode::invalid, "bad pattern: " + pattern.error());
  const auto start = root.find(request.path);
  if (!start) return refused(start.error());

  const std::size_t limit =
      request.limit == 0 ? most_matches : std::min<std::size_t>(request.limit, most_matches);
  files::Outcome outcome;
  std::size_t searched = 0;
  const auto search = [&](const Found& found) {
    if (S_ISDIR(found.status.st_mode)) {
      return Path{found.path}.filename() == ".git" ? Onward::pass : Onward::enter;
    }
    if (!S_ISREG(found.status.st_mode) || !is_included(request.include, found.path)) {
      return Onward::pass;
    }
    const auto content = whole_file(root, found, largest_transfer);
    searched += content ? content->size() : 0;
    const bool room =
        searched <= most_searched &&
        (!content || search_lines(pattern, found.path, *content, limit, outcome.matches));
    outcome.truncated = outcome.truncated || !content || !room;
    return room ? Onward::pass : Onward::stop;
  };

  if (S_ISDIR(start->status.st_mode)) {
    return root.walk_below(*start, false, search).map([&] { return std::move(outcome); });
  }
  search(*start);
  return outcome;
}

}  // namespace tipstaff::sandbox
