#include "kernel/text/safe_path.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/base/sha256.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::text {
namespace {

constexpr std::size_t longest_file_name = 255;
constexpr std::size_t longest_file_path = 4095;
constexpr std::size_t name_hash_digits = 32;

}  // namespace

std::string safe_name(std::string_view outside) {
  std::string name{outside.substr(0, longest_file_name)};
  const auto is_unsafe = [](char c) {
    return !is_alphanumeric(c) && !has_any_of({&c, 1}, "._-@+");
  };
  std::ranges::replace_if(name, is_unsafe, '_');
  if (name.empty()) name = "_";
  if (name.front() == '.' || name.front() == '-') name.front() = '_';
  if (name == outside) return name;

  return fmt::format("{}~{}", name.substr(0, longest_file_name - name_hash_digits - 1),
                     hex(sha256(outside)).substr(0, name_hash_digits));
}

Result<std::string> safe_path(std::string_view outside) {
  const auto refuse = [outside](std::string_view cause) {
    return failure(fmt::format("the path {} {}", quote(outside), cause));
  };
  if (outside.size() > longest_file_path) return refuse("is too long");
  if (outside.find('\0') != std::string_view::npos) return refuse("has a NUL in it");
  if (outside.starts_with('/')) return refuse("is absolute");

  std::string path;
  for (std::string_view rest = outside; !rest.empty();) {
    const std::string_view segment = rest.substr(0, rest.find('/'));
    rest.remove_prefix(std::min(rest.size(), segment.size() + 1));

    if (segment == "..") return refuse(R"(has ".." in it)");
    if (segment.size() > longest_file_name) return refuse("has a name that is too long");
    if (segment.empty() || segment == ".") continue;
    path.append(path.empty() ? "" : "/").append(segment);
  }
  return path.empty() ? "." : path;
}

bool is_at_or_below(std::string_view path, std::string_view folder) {
  if (folder == ".") return !path.starts_with('/');
  if (!path.starts_with(folder)) return false;
  return path.size() == folder.size() || folder == "/" || path[folder.size()] == '/';
}

}  // namespace tipstaff::text
